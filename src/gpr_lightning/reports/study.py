"""The results of a sweep, or of one run, as rows that can be compared."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

import numpy as np

from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.images import pixel_digest, read_image
from gpr_lightning.errors import UserError
from gpr_lightning.evaluation.comparison import MIN_SEEDS, Comparison, Evidence, compare
from gpr_lightning.evaluation.resampling import Resampling
from gpr_lightning.reports.results import Result
from gpr_lightning.settings.table import TableSettings

MAX_ROWS_DRAWN = 14


@dataclass(eq=False)
class Variant:
    """A row of the table, and its jobs in any state."""

    name: str
    label: str
    jobs: list[Result]

    @cached_property
    def seeds(self) -> list[list[Result]]:
        """The folds, or the one run, of each seed. A seed counts only when all its folds are done."""
        by_seed = defaultdict(list)
        for job in self.jobs:
            by_seed[job.seed].append(job)
        return [folds for folds in by_seed.values() if all(job.metrics for job in folds)]

    @property
    def runs(self) -> list[Result]:
        return [run for folds in self.seeds for run in folds]

    def by_seed(self, column: str) -> list[float]:
        """A column of results.csv for each seed, averaged over the folds that have it."""
        seeds = [[run.values().get(column) for run in folds] for folds in self.seeds]
        present = [[value for value in folds if value is not None] for folds in seeds]
        return [fmean(folds) for folds in present if folds]

    @cached_property
    def test_set(self) -> object:
        """Equal for two rows if they were scored on the same scans and labels."""
        return [
            (
                run.fold,
                scan.pixel_digest,
                scan.boxes.tobytes(),
                [run.dataset.class_names[i] for i in scan.labels],
            )
            for run in self.seeds[0]
            for scan in run.scans
        ]


class Study:
    """`data_root` is where the dataset is now, if it has moved since the training."""

    def __init__(
        self, folder: Path, settings: TableSettings, results: list[Result], data_root: Path | None = None
    ) -> None:
        self.folder, self.settings, self.results, self.data_root = folder, settings, results, data_root
        variants: dict[str, Variant] = {}
        for job in results:
            variants.setdefault(job.variant, Variant(job.variant, job.label, [])).jobs.append(job)
        self.variants = list(variants.values())
        self.finished = [variant for variant in self.variants if variant.seeds]
        self.simulated = any(job.metrics.get("simulated") for job in results)
        self.reference = variants[settings.reference_among(list(variants))]

    @cached_property
    def comparable(self) -> list[Variant]:
        """The finished rows with the test set of the reference or, while that is unfinished, of the first."""
        anchors = [self.reference] if self.reference.seeds else self.finished[:1]
        return [row for row in self.finished if row.test_set == anchors[0].test_set]

    @cached_property
    def drawn(self) -> list[Variant]:
        """As many comparable rows as a figure can hold: the reference, and the best on validation."""
        ranked = sorted(self.comparable, key=lambda row: (row is not self.reference, -_validation(row)))
        return [row for row in self.comparable if row in ranked[:MAX_ROWS_DRAWN]]

    @property
    def best(self) -> Variant:
        return max(self.drawn, key=_validation)

    @cached_property
    def resampling(self) -> Resampling:
        return Resampling([run.scans for run in self.comparable[0].seeds[0]])

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """Each other comparable row against the reference, by name."""
        if not self.reference.seeds or len(self.finished) < 2:
            return {}
        others = {row.name: self._evidence(row) for row in self.comparable if row is not self.reference}
        reference, planned = self._evidence(self.reference), len(self.variants) - 1
        comparisons = compare(list(others.values()), reference, self.resampling.groups, planned)
        return dict(zip(others, comparisons, strict=True))

    def _evidence(self, row: Variant) -> Evidence:
        metric = self.settings.compare
        seeds = np.array(row.by_seed(metric))
        if len(seeds) < MIN_SEEDS:
            return Evidence(seeds, np.empty(0))
        draws = [self.resampling.scores([run.matches for run in folds], metric) for folds in row.seeds]
        return Evidence(seeds, np.mean(draws, axis=0))

    def image(self, scan: Scan) -> np.ndarray:
        """A scan's pixels. Simulated scans lie in the folder of their run or sweep, and move with it."""
        root = self.comparable[0].runs[0].dataset.root
        folder = self.folder.resolve()
        places = [scan.path, folder / root.name / scan.name, folder.parent.parent / root.name / scan.name]
        for path in [self.data_root / scan.name] if self.data_root else places:
            if path.is_file() and pixel_digest(pixels := read_image(path)) == scan.pixel_digest:
                return pixels
        raise UserError(
            f"The scans have changed or are no longer in {self.data_root or root}. "
            "Say where they are with: gpr-lightning report DIR --data DATASET"
        )


def _validation(row: Variant) -> float:
    return fmean(row.by_seed("val_map50"))
