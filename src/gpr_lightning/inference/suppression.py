"""Non-maximum suppression whose cost grows with the length of a scan, not with its square."""

import numpy as np

from gpr_lightning.inference.detections import Detections


def suppress(found: Detections, iou: float) -> Detections:
    """Best first, without any box that overlaps a better, kept one of its class by more than `iou`."""
    found = found.best_first()
    if len(found) < 2:
        return found
    first, second = _rivals(found, iou)
    better, worse = np.minimum(first, second), np.maximum(first, second)
    # A suppressed box suppresses nothing. Repeating until nothing changes gives the greedy result.
    kept = np.ones(len(found), bool)
    while True:
        survivors = np.bincount(worse[kept[better]], minlength=len(found)) == 0
        if (survivors == kept).all():
            return found[kept]
        kept = survivors


def _rivals(found: Detections, iou: float) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of one class that overlap by more than `iou`, by a sweep from left to right."""
    # With the classes side by side, no two of them meet.
    shift = found.labels * (np.ptp(found.boxes) + 1.0)
    order = np.argsort(found.boxes[:, 0] + shift)
    left, top, right, bottom = found.boxes[order].T.astype(float, order="C")
    left, right = left + shift[order], right + shift[order]
    # A rival must cover more than `iou` of a box's width, so it starts before this point.
    reach = np.searchsorted(left, right - iou * (right - left), side="right")
    boxes = np.arange(len(found))
    counts = np.maximum(reach - boxes - 1, 0)
    first = np.repeat(boxes, counts)
    second = np.arange(len(first)) + np.repeat(boxes + 1 - (counts.cumsum() - counts), counts)

    down = np.minimum(bottom[first], bottom[second]) - np.maximum(top[first], top[second])
    level = np.flatnonzero(down > iou * (bottom - top)[first])
    first, second = first[level], second[level]
    shared = down[level] * (np.minimum(right[first], right[second]) - left[second])
    areas = (right - left) * (bottom - top)
    close = shared > iou * (areas[first] + areas[second] - shared)
    return order[first[close]], order[second[close]]
