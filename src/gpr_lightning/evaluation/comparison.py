"""Whether one model beats another by more than other seeds and other test scans could explain."""

import math
from collections.abc import Sequence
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


def compare(models: Sequence[Evidence], reference: Evidence, groups: int, planned: int) -> list[Comparison]:
    """t intervals that hold for all `planned` comparisons of a table at once, by Bonferroni's bound.

    The variance of a difference is that of each model's mean over seeds, plus that of the difference over
    test sets of `groups` groups. Luck that depends on both seed and scan is counted twice, which errs on
    the wide side. A few seeds often agree by luck, so no model counts as steadier than the table's average.
    """
    repeated = [row.seeds for row in (reference, *models) if len(row.seeds) >= MIN_SEEDS]
    pooled_freedom = sum(len(seeds) - 1 for seeds in repeated)
    pooled = sum(len(seeds) * seeds.var() for seeds in repeated) / max(pooled_freedom, 1)

    def margin(model: Evidence) -> float | None:
        counts = np.array([len(model.seeds), len(reference.seeds)])
        if counts.min() < MIN_SEEDS or groups < MIN_GROUPS:
            return None
        excess = np.maximum([row.seeds.var(ddof=1) - pooled for row in (model, reference)], 0)
        over_scans = np.nanvar(model.draws - reference.draws) * groups / (groups - 1)
        variances = np.array([(pooled / counts).sum(), *(excess / counts), over_scans])
        if not variances.any():
            return 0.0
        freedoms = np.array([pooled_freedom, *(counts - 1), groups - 1])
        satterthwaite = 1 / ((variances / variances.sum()) ** 2 / freedoms).sum()
        quantile = stdtrit(min(satterthwaite, pooled_freedom), 1 - FALSE_VERDICT_RATE / 2 / planned)
        return float(quantile * math.sqrt(variances.sum()))

    return [Comparison(float(model.seeds.mean() - reference.seeds.mean()), margin(model)) for model in models]
