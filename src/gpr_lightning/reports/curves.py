"""A row's curves, averaged over its seeds and folds, for the figures and for W&B."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from gpr_lightning.evaluation.coco_matching import UNMATCHED
from gpr_lightning.evaluation.weighted_ap import RECALL_STEPS, precision_curve
from gpr_lightning.reports.study import Variant

TOTAL_LOSS = "train/loss"


def precision_by_recall(row: Variant, label: int | None = None) -> np.ndarray:
    """Precision at IoU 0.5 at COCO's 101 recalls, of one class or of all. Its mean is the table's AP."""
    by_run = []
    for run in row.runs:
        matches = run.matches
        curves = [
            precision_curve(matches.taken[matches.found.labels == present, 0] != UNMATCHED, count)
            for present, count in zip(*np.unique(matches.objects.labels, return_counts=True), strict=True)
            if label in (None, present)
        ]
        if curves:
            by_run.append(np.mean(curves, axis=0))
    return np.mean(by_run, axis=0) if by_run else np.full_like(RECALL_STEPS, np.nan)


def training_curve(row: Variant, name: str) -> tuple[list[float], list[float]]:
    """The numbers of samples seen, and there a column of history.csv or the sum of the losses."""
    by_samples = defaultdict(list)
    for entry in (entry for run in row.runs for entry in run.history):
        terms = [entry[key] for key in entry if key == name or (name == TOTAL_LOSS and key.endswith("_loss"))]
        if terms:
            by_samples[entry["samples"]].append(sum(terms))
    samples = sorted(by_samples)
    return samples, [fmean(by_samples[count]) for count in samples]
