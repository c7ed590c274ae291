"""The test set drawn again with replacement, a group of related scans at a time."""

from collections.abc import Hashable, Sequence

import numpy as np

from gpr_lightning.data.dataset import Scan
from gpr_lightning.evaluation.coco_matching import Matches
from gpr_lightning.evaluation.weighted_ap import weighted_map

DRAWS = 300
VALUES_AT_ONCE = 2_000_000  # labels times draws, which bounds the memory
# The IoU thresholds that each metric averages, as positions among COCO's ten.
LEVELS = {"map50": range(1), "map50_95": range(10)}


class Resampling:
    """One set of draws for every model, which is what pairs them. It is the same on every call.

    `folds` holds the test scans of each fold, or just the one test split.
    """

    def __init__(self, folds: Sequence[Sequence[Scan]]) -> None:
        numbers: dict[Hashable, int] = {}
        self._groups = [
            np.array([numbers.setdefault(_relatives(scan), len(numbers)) for scan in scans])
            for scans in folds
        ]
        self.groups = len(numbers)
        chances = np.full(self.groups, 1 / self.groups)
        self._counts = np.random.default_rng(0).multinomial(self.groups, chances, DRAWS).T

    def scores(self, folds: Sequence[Matches], metric: str) -> np.ndarray:
        """(DRAWS,) values of one seed's metric, averaged over its folds. NaN where no label was drawn.

        Each fold is scored apart, because the confidences of different models are not on one scale.
        """
        labels = max(len(matches.objects.labels) for matches in folds)
        batches = np.array_split(self._counts, 1 + labels * DRAWS // VALUES_AT_ONCE, axis=1)
        values = [
            np.concatenate(
                [weighted_map(matches, batch[groups].astype(float), LEVELS[metric]) for batch in batches]
            )
            for matches, groups in zip(folds, self._groups, strict=True)
        ]
        return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)


def _relatives(scan: Scan) -> Hashable:
    if scan.site is not None:
        return "site", scan.site
    return scan.name if scan.group is None else ("group", scan.group)
