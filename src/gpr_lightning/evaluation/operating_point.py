"""Precision, recall and F1 at one confidence threshold, with IoU 0.5, averaged over the classes."""

from collections.abc import Collection

import numpy as np
from scipy.ndimage import uniform_filter1d

from gpr_lightning.evaluation.matching import Ranking


def precision_recall_f1(rankings: Collection[Ranking], thresholds: np.ndarray) -> np.ndarray:
    """(3, thresholds). A class with no detection has precision 0, and F1 is that of the two means."""
    per_class = []
    for ranking in rankings:
        accepted = np.searchsorted(-ranking.scores, -thresholds, side="right")
        hits = np.r_[0, ranking.correct[:, 0].cumsum()][accepted]
        per_class.append([hits / np.maximum(accepted, 1), hits / ranking.objects])
    precision, recall = np.mean(per_class, axis=0)
    return np.stack([precision, recall, 2 * precision * recall / np.maximum(precision + recall, 1e-12)])


def best_threshold(rankings: Collection[Ranking]) -> float:
    """The threshold with the best F1, smoothed so that one lucky detection does not decide."""
    thresholds = np.arange(1, 1000) / 1000
    f1 = uniform_filter1d(precision_recall_f1(rankings, thresholds)[2], size=51, mode="nearest")
    # Where a whole range is equally good, its middle is the safest.
    best = np.flatnonzero(f1 >= f1.max() - 1e-9)
    return float(thresholds[best[len(best) // 2]])
