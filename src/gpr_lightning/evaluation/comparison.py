"""Whether one model beats another by more than other seeds and other test scans could explain."""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

FALSE_VERDICT_RATE = 0.05  # for a whole table
MIN_SEEDS = 2
MIN_GROUPS = 5
Verdict = Literal["better", "worse", "not distinguishable"]


class Evidence(NamedTuple):
    """One model's scores."""

    seeds: np.ndarray  # (seeds,): on the test set as it is
    draws: np.ndarray  # (draws,): the mean over its seeds on each resampled test set


class Comparison(NamedTuple):
    """A model's mean score minus the reference's, as a fraction. Too little evidence leaves no `margin`."""

    difference: float
    margin: float | None = None

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.margin is None else (self.difference - self.margin, self.difference + self.margin)

    @property
    def verdict(self) -> Verdict | None:
        if self.margin is None:
            return None
        if abs(self.difference) <= self.margin:
            return "not distinguishable"
        return "better" if self.difference > 0 else "worse"


def compare(model: Evidence, reference: Evidence, groups: int, comparisons: int) -> Comparison:
    """A t interval that holds for all of a table's `comparisons` at once, by Bonferroni's bound.

    Its variance is the sum of three: that of each model's mean over seeds, and that of their difference
    over test sets of `groups` groups. Luck that depends on both seed and scan is counted twice, which
    errs on the wide side.
    """
    difference = float(model.seeds.mean() - reference.seeds.mean())
    seeds = np.array([len(model.seeds), len(reference.seeds)])
    if seeds.min() < MIN_SEEDS or groups < MIN_GROUPS:
        return Comparison(difference)
    variances = np.array(
        [
            model.seeds.var(ddof=1) / seeds[0],
            reference.seeds.var(ddof=1) / seeds[1],
            np.nanvar(model.draws - reference.draws) * groups / (groups - 1),
        ]
    )
    if not variances.any():
        return Comparison(difference, 0.0)
    freedoms = np.r_[seeds, groups] - 1
    satterthwaite = 1 / ((variances / variances.sum()) ** 2 / freedoms).sum()
    # When a few seeds agree by luck, that formula takes the variance for well known.
    freedom = min(satterthwaite, 2 * (seeds - 1).sum())
    quantile = stdtrit(freedom, 1 - FALSE_VERDICT_RATE / 2 / comparisons)
    return Comparison(difference, float(quantile * math.sqrt(variances.sum())))
