"""One model's scores, for the terminal."""

from typing import Any

from gpr_lightning.reports.formats import aligned_rows
from gpr_lightning.reports.notes import SIMULATED_NOTE
from gpr_lightning.reports.results import TEST_METRICS
from gpr_lightning.reports.table import COLUMNS


def summarise(splits: dict[str, dict[str, Any]], *, simulated: bool) -> str:
    """A column of fractions for each split's scores."""
    scores = splits.values()
    rows = [["", *splits], ["images", *(str(split["images"]) for split in scores)]]
    rows += [[COLUMNS[name].heading, *(f"{split[name]:.3f}" for split in scores)] for name in TEST_METRICS]
    rows.append(["threshold", *(f"{split['threshold']:.3f}" for split in scores)])
    for name in dict.fromkeys(name for split in scores for name in split["class_ap50"]):
        values = [split["class_ap50"].get(name) for split in scores]
        rows.append([f"AP@0.5 {name}", *("-" if value is None else f"{value:.3f}" for value in values)])
    return "\n".join([SIMULATED_NOTE] * simulated + ["   ".join(row) for row in aligned_rows(rows)])
