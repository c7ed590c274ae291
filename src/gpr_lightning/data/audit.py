"""Everything that can be said about a dataset before training on it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gpr_lightning.data.collection import Collection, read_collection
from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.loading import Splits, final_splits, given_splits, require_boxes
from gpr_lightning.data.problems import Problem, Problems
from gpr_lightning.data.related.candidates import LandmarkIndex
from gpr_lightning.data.related.grouping import group_scans
from gpr_lightning.data.related.leaks import Leak, find_leaks
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import DataSettings


@dataclass(frozen=True)
class Audit:
    """`leaks` lie in the given split, and `splits` is what a run would use.

    `repeats` are the sites that still lie in several of `splits`.
    """

    collection: Collection
    splits: Splits
    leaks: list[Leak]
    repeats: list[Leak]
    problems: list[Problem]

    def summary(self) -> dict[str, Any]:
        """Plain data. Sizes are in pixels, and files are named by their path below `root`."""
        scans, names = self.collection.scans, self.collection.class_names
        inventory = self.collection.inventory
        return {
            "root": str(inventory.root),
            "images": len(scans),
            "background_images": sum(len(scan.boxes) == 0 for scan in scans),
            "simulated": self.collection.simulated,
            "image_width": _spread([scan.width for scan in scans]),
            "image_height": _spread([scan.height for scan in scans]),
            "boxes": _box_counts(scans, names),
            "box_sizes": {name: _box_sizes(scans, label) for label, name in enumerate(names)},
            "splits": {
                split: {"images": len(members), "boxes": _box_counts(members, names)}
                for split, members in self.splits.items()
            },
            "leaks": [_files(leak) for leak in self.leaks],
            "repeats": [_files(leak) for leak in self.repeats],
            "groups": _sites(scans),
            "problems": [
                {
                    "severity": problem.severity,
                    "message": problem.message,
                    "files": [
                        inventory.name(file) if file.is_relative_to(inventory.root) else str(file)
                        for file in problem.files
                    ],
                }
                for problem in self.problems
            ],
        }


def audit_dataset(settings: DataSettings) -> Audit:
    """Takes the steps of `load_dataset`, but goes on past errors wherever it can."""
    problems, index = Problems(), LandmarkIndex()
    collection = read_collection(settings, problems, index.add)
    if collection.scans:
        collection = group_scans(collection, index, settings, problems)
    splits = final_splits(collection, settings, problems)
    # After other errors, missing boxes are a consequence and not a cause.
    if not problems.messages("error"):
        try:
            require_boxes(collection, splits)
        except UserError as error:
            problems.found.append(Problem("error", str(error)))
    errors_first = sorted(dict.fromkeys(problems.found), key=lambda problem: problem.severity != "error")
    leaks = find_leaks(given_splits(collection), settings.drop_repeats)
    return Audit(collection, splits, leaks, find_leaks(splits, repeats=True), errors_first)


def _spread(values: Sequence[float]) -> dict[str, float] | None:
    if not values:
        return None
    low, median, high = np.percentile(values, [0, 50, 100]).round(1).tolist()
    return {"min": low, "median": median, "max": high}


def _box_counts(scans: Sequence[Scan], names: Sequence[str]) -> dict[str, int]:
    labels = np.array([label for scan in scans for label in scan.labels], int)
    return dict(zip(names, np.bincount(labels, minlength=len(names)).tolist(), strict=True))


def _box_sizes(scans: Sequence[Scan], label: int) -> dict[str, Any]:
    boxes = [box for scan in scans for box in scan.boxes[scan.labels == label].tolist()]
    return {
        "width": _spread([right - left for left, _, right, _ in boxes]),
        "height": _spread([bottom - top for _, top, _, bottom in boxes]),
    }


def _files(leak: Leak) -> list[str]:
    return [scan.name for scans in leak.members.values() for scan in scans]


def _sites(scans: Sequence[Scan]) -> list[list[str]]:
    """The sets of two or more scans that a split made here keeps together."""
    sites = defaultdict(list)
    for scan in scans:
        sites[scan.site].append(scan.name)
    return [names for names in sites.values() if len(names) > 1]
