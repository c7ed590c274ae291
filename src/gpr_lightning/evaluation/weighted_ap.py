"""COCO's average precision with each scan counted any number of times, without matching again."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from gpr_lightning.evaluation.coco_matching import UNMATCHED, Matches

RECALL_STEPS = np.linspace(0, 1, 101)


def precision_curve(correct: np.ndarray, objects: int) -> np.ndarray:
    """The best precision at or beyond each of COCO's 101 recalls. Its mean is the AP.

    `correct` says which of one class's detections, best first, found one of its `objects`.
    """
    hits = correct.cumsum()
    precision = np.r_[hits / np.arange(1, len(hits) + 1), 0]
    return _envelope(precision)[np.searchsorted(hits / objects, RECALL_STEPS)]


def weighted_map(matches: Matches, weights: np.ndarray, levels: Iterable[int]) -> np.ndarray:
    """The mAP for each column of the (scans, draws) `weights`, averaged over the IoU thresholds `levels`.

    As in COCO, a class counts in a draw only if that holds a label of it. A draw with no label gives NaN.
    """
    total, terms = np.zeros((2, weights.shape[1]))
    for label in np.unique(matches.objects.labels):
        objects = np.bincount(matches.objects.scans[matches.objects.labels == label], minlength=len(weights))
        to_find = objects @ weights
        members = matches.found.labels == label
        for level in levels:
            correct = matches.taken[members, level] != UNMATCHED
            total += _weighted_ap(correct, matches.scans[members], weights, np.maximum(to_find, 1))
            terms += to_find > 0
    return np.divide(total, terms, out=np.full_like(total, np.nan), where=terms > 0)


def _weighted_ap(
    correct: np.ndarray, scans: np.ndarray, weights: np.ndarray, to_find: np.ndarray
) -> np.ndarray:
    """Precision peaks only at correct detections, so the many false ones between two are just summed."""
    ranks = np.flatnonzero(correct)
    stop = ranks[-1] + 1 if len(ranks) else 0
    # Row i counts, by scan, the detections after correct one i - 1, up to and including correct one i.
    stretches = csr_array((np.ones(stop), scans[:stop], np.r_[0, ranks + 1]), (len(ranks), len(weights)))
    accepted = (stretches @ weights).cumsum(axis=0)
    hits = weights[scans[ranks]].cumsum(axis=0)
    recall = hits / to_find
    nearest = (100 * recall + 0.5).astype(int)
    steps_reached = nearest + (RECALL_STEPS[nearest] <= recall)  # as `searchsorted`, but much faster
    new_steps = np.diff(steps_reached, axis=0, prepend=0)
    return (_envelope(hits / np.maximum(accepted, 1)) * new_steps).sum(axis=0) / len(RECALL_STEPS)


def _envelope(precision: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(precision[::-1], axis=0)[::-1]
