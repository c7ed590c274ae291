"""Which detections are right, by YOLO's rule, ranked over a whole split."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpr_lightning.data.boxes import pairwise_iou
from gpr_lightning.data.dataset import Scan
from gpr_lightning.inference.detections import Detections

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)
COCO_MAX_DETECTIONS = 100
YOLO_MAX_DETECTIONS = 300


class Ranking(NamedTuple):
    """One class's detections, best first."""

    scores: np.ndarray  # (n,)
    correct: np.ndarray  # (n, 10): at each IoU threshold
    objects: int  # how many there were to find


def detection_limit(scans: Sequence[Scan], usual: int) -> int:
    """The usual limit would cap the recall on a long strip with hundreds of objects."""
    return max(usual, 2 * max(len(scan.labels) for scan in scans))


def rank_detections(
    predictions: Sequence[Detections], scans: Sequence[Scan], max_detections: int
) -> dict[int, Ranking]:
    """A ranking for each class that has labels, of each image's best `max_detections`."""
    kept = [found[np.argsort(-found.scores, kind="stable")[:max_detections]] for found in predictions]
    correct = np.concatenate([_match(found, scan) for found, scan in zip(kept, scans, strict=True)])
    scores = np.concatenate([found.scores for found in kept])
    labels = np.concatenate([found.labels for found in kept])
    order = np.argsort(-scores, kind="stable")
    classes, counts = np.unique(np.concatenate([scan.labels for scan in scans]), return_counts=True)
    rankings = {}
    for label, count in zip(classes.tolist(), counts.tolist(), strict=True):
        members = order[labels[order] == label]
        rankings[label] = Ranking(scores[members], correct[members], count)
    return rankings


def _match(found: Detections, scan: Scan) -> np.ndarray:
    """Each detection names the object that it overlaps most, and each object keeps the first to name it."""
    correct = np.zeros((len(found), len(IOU_THRESHOLDS)), bool)
    if len(scan.labels):
        overlaps = pairwise_iou(found.boxes, scan.boxes) * np.equal.outer(found.labels, scan.labels)
        named, best = overlaps.argmax(axis=1), overlaps.max(axis=1)
        for column, threshold in enumerate(IOU_THRESHOLDS):
            close = np.flatnonzero(best >= threshold)
            correct[close[np.unique(named[close], return_index=True)[1]], column] = True
    return correct
