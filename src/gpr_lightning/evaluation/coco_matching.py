"""Which detection found which label, by COCO's rule. It is done once, for the statistics and the figures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpr_lightning.data.boxes import pairwise_iou
from gpr_lightning.data.dataset import Scan
from gpr_lightning.evaluation.matching import COCO_MAX_DETECTIONS, IOU_THRESHOLDS, detection_limit
from gpr_lightning.inference.detections import Detections

UNMATCHED = -1


class Objects(NamedTuple):
    """The labels of a whole split, scan after scan."""

    boxes: np.ndarray  # (m, 4)
    labels: np.ndarray  # (m,)
    scans: np.ndarray  # (m,): the position of each one's scan in the split


class Matches(NamedTuple):
    found: Detections  # n of them: those of a whole split, best first
    scans: np.ndarray  # (n,): the position of each one's scan in the split
    taken: np.ndarray  # (n, 10): the position in `objects` that it found at each IoU threshold, or UNMATCHED
    objects: Objects


def all_objects(scans: Sequence[Scan]) -> Objects:
    return Objects(
        np.concatenate([scan.boxes for scan in scans]),
        np.concatenate([scan.labels for scan in scans]),
        np.repeat(np.arange(len(scans)), [len(scan.labels) for scan in scans]),
    )


def match(predictions: Sequence[Detections], scans: Sequence[Scan], *, any_class: bool = False) -> Matches:
    """With `any_class`, a detection may take a label of another class, as a confusion matrix needs."""
    limit = detection_limit(scans, COCO_MAX_DETECTIONS)
    kept = [best_per_class(found, limit) for found in predictions]
    starts = np.cumsum([0, *(len(scan.labels) for scan in scans)])
    taken = [
        _take(part, scan, start, any_class) for part, scan, start in zip(kept, scans, starts, strict=False)
    ]
    found = Detections(
        *(np.concatenate([getattr(part, name) for part in kept]) for name in ("boxes", "scores", "labels"))
    )
    order = np.argsort(-found.scores, kind="stable")
    owners = np.repeat(np.arange(len(scans)), [len(part) for part in kept])
    return Matches(found[order], owners[order], np.concatenate(taken)[order], all_objects(scans))


def best_per_class(found: Detections, limit: int) -> Detections:
    found = found[np.lexsort((-found.scores, found.labels))]
    rank = np.arange(len(found)) - np.searchsorted(found.labels, found.labels)
    return found[rank < limit]


def _take(found: Detections, scan: Scan, first_object: int, any_class: bool) -> np.ndarray:
    """In order of score, each detection takes the label that it overlaps most among those still free."""
    levels = np.arange(len(IOU_THRESHOLDS))
    taken = np.full((len(found), len(levels)), UNMATCHED, np.int32)
    overlaps = pairwise_iou(found.boxes.astype(float), scan.boxes.astype(float))
    if not any_class:
        overlaps *= np.equal.outer(found.labels, scan.labels)
    free = np.ones((len(levels), len(scan.labels)), bool)
    order = np.argsort(-found.scores, kind="stable")
    for index in order[(overlaps >= IOU_THRESHOLDS[0]).any(axis=1)[order]]:
        available = overlaps[index] * free
        best = available.argmax(axis=1)
        close = available[levels, best] >= IOU_THRESHOLDS
        taken[index, close] = first_object + best[close]
        free[close, best[close]] = False
    return taken
