"""Where a model goes wrong, at IoU 0.5."""

from collections.abc import Sequence

import numpy as np

from gpr_lightning.data.boxes import box_sizes
from gpr_lightning.data.dataset import Scan
from gpr_lightning.evaluation.coco_matching import UNMATCHED, Matches, match
from gpr_lightning.evaluation.weighted_ap import precision_curve
from gpr_lightning.inference.detections import Detections


def confusion_matrix(detections: Sequence[Detections], scans: Sequence[Scan], classes: int) -> np.ndarray:
    """Counts by predicted class (rows) and true class (columns). The last of each is the background."""
    matches = match(detections, scans, any_class=True)
    taken, labels = matches.taken[:, 0], matches.objects.labels
    counts = np.zeros((classes + 1, classes + 1), int)
    np.add.at(counts, (matches.found.labels, np.r_[labels, classes][taken]), 1)  # UNMATCHED is the last
    np.add.at(counts[classes], np.delete(labels, taken[taken != UNMATCHED]), 1)
    return counts


def worst_misses(matches: Matches, threshold: float) -> np.ndarray:
    """The positions in `matches.objects` of the missed labels, by the score that each was found with.

    Those never found come first, and the largest first among them.
    """
    taken = matches.taken[:, 0]
    scores = np.zeros(len(matches.objects.labels))
    scores[taken[taken != UNMATCHED]] = matches.found.scores[taken != UNMATCHED]
    order = np.lexsort((-box_sizes(matches.objects.boxes).prod(axis=1), scores))
    return order[scores[order] < threshold]


def worst_false_alarms(matches: Matches, threshold: float) -> np.ndarray:
    """Their positions in `matches.found`, the most confident first."""
    return np.flatnonzero((matches.taken[:, 0] == UNMATCHED) & (matches.found.scores >= threshold))


def map_by_width(matches: Matches, edges: np.ndarray) -> np.ndarray:
    """The mAP in each of the `len(edges) + 1` ranges of box width, or NaN where a range has no label.

    As with COCO's sizes, a correct detection counts with its label's width, and a false one with its own.
    """
    taken, objects = matches.taken[:, 0], matches.objects
    object_ranges = np.digitize(box_sizes(objects.boxes)[:, 0], edges)
    own_ranges = np.digitize(box_sizes(matches.found.boxes)[:, 0], edges)
    ranges = np.where(taken == UNMATCHED, own_ranges, object_ranges[taken])
    values = np.full(len(edges) + 1, np.nan)
    for index in np.unique(object_ranges):
        labels, counts = np.unique(objects.labels[object_ranges == index], return_counts=True)
        curves = [
            precision_curve(taken[(ranges == index) & (matches.found.labels == label)] != UNMATCHED, count)
            for label, count in zip(labels, counts, strict=True)
        ]
        values[index] = np.mean(curves)
    return values
