"""One job's outcome, with its files read on first use, and the CSV file that lists a sweep's."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from gpr_lightning.data.dataset import Dataset, Scan
from gpr_lightning.data.split_file import load_split
from gpr_lightning.errors import UserError
from gpr_lightning.evaluation.coco_matching import Matches, match
from gpr_lightning.files import read_json
from gpr_lightning.inference.detections import Detections

TEST_METRICS = ("map50", "map50_95", "precision", "recall", "f1", "yolo_map50", "yolo_map50_95")
COSTS = ("parameters", "gflops", "size_mb", "fps")
PREDICTIONS_FILE = "test-predictions.json"
HISTORY_FILE = "history.csv"


class RunFiles(Protocol):
    @property
    def path(self) -> Path: ...
    @property
    def split(self) -> Path: ...
    @property
    def model(self) -> Path: ...


@dataclass(eq=False)
class Result:
    variant: str
    label: str
    seed: int
    fold: int | None
    status: str
    metrics: dict[str, Any]  # the job's metrics.json; empty until it is done
    files: RunFiles

    def values(self) -> dict[str, Any]:
        """Flat values under their column names. Scores are those of the test split."""
        if not self.metrics:
            return {}
        test = self.metrics["test"]
        return (
            {name: self.metrics[name] for name in COSTS if name in self.metrics}
            | {name: test[name] for name in TEST_METRICS}
            | {f"ap50_{name}": value for name, value in test["class_ap50"].items()}
            | {"val_map50": self.metrics["val"]["map50"]}
            | {name: self.metrics[name] for name in ("samples", "train_seconds", "simulated")}
        )

    @property
    def threshold(self) -> float:
        return self.metrics["val"]["threshold"]

    @cached_property
    def dataset(self) -> Dataset:
        return load_split(self.files.split)

    @property
    def scans(self) -> list[Scan]:
        return self.dataset.splits["test"]

    @cached_property
    def matches(self) -> Matches:
        with reading(self.files.path / PREDICTIONS_FILE) as path:
            rows = [[r["image_id"], r["category_id"], r["score"], *r["bbox"]] for r in read_json(path)]
            table = np.array(rows, float).reshape(len(rows), 7)
        boxes = np.c_[table[:, 3:5], table[:, 3:5] + table[:, 5:]]
        found = Detections(boxes, table[:, 2], table[:, 1].astype(int) - 1)
        return match(self._by_scan(found, table[:, 0] - 1), self.scans)

    @cached_property
    def detections(self) -> list[Detections]:
        """For each test scan, those that reach the threshold, best first."""
        confident = self.matches.found.scores >= self.threshold
        return self._by_scan(self.matches.found[confident], self.matches.scans[confident])

    def _by_scan(self, found: Detections, positions: np.ndarray) -> list[Detections]:
        order = np.argsort(positions, kind="stable")
        starts = np.searchsorted(positions[order], np.arange(len(self.scans) + 1))
        return [found[order[start:stop]] for start, stop in pairwise(starts)]

    @cached_property
    def history(self) -> list[dict[str, float]]:
        """Rows with `samples` and some of the `train/…` and `val/…` values."""
        with reading(self.files.path / HISTORY_FILE) as path:
            rows = csv.DictReader(path.read_text("utf-8").splitlines())
            return [{name: float(value) for name, value in row.items() if value} for row in rows]


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    try:
        yield path
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        fault = "missing" if isinstance(error, FileNotFoundError) else f"damaged ({error!r:.200})"
        raise UserError(f"{path} is {fault}. Restore it, or train again into a new folder.") from None


def results_csv(results: Sequence[Result]) -> str:
    """No cell starts with a user's text, so a spreadsheet finds no formula in it."""
    keys = ["variant", "seed", *["fold"] * any(result.fold is not None for result in results), "status"]
    rows = [{key: getattr(result, key) for key in keys} | result.values() for result in results]
    return as_csv(rows, [*keys, *COSTS, *TEST_METRICS])


def as_csv(rows: Sequence[dict[str, Any]], first_columns: Sequence[str] = ()) -> str:
    text = io.StringIO()
    columns = dict.fromkeys([*first_columns, *(name for row in rows for name in row)])
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
