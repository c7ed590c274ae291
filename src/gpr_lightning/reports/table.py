"""A paper's table as plain text cells, before any output format."""

from statistics import fmean, stdev
from typing import Any, NamedTuple

from gpr_lightning.errors import UserError
from gpr_lightning.evaluation.comparison import Comparison
from gpr_lightning.reports.notes import SIMULATED_NOTE, comparison_notes, method_notes
from gpr_lightning.reports.study import Study, Variant


class Column(NamedTuple):
    heading: str
    factor: float = 100
    decimals: int = 1
    is_score: bool = True  # and not a cost, which has no spread over seeds


COLUMNS = {
    "map50": Column("mAP@0.5"),
    "map50_95": Column("mAP@0.5:0.95"),
    "yolo_map50": Column("YOLO-style mAP@0.5"),
    "yolo_map50_95": Column("YOLO-style mAP@0.5:0.95"),
    "precision": Column("P"),
    "recall": Column("R"),
    "f1": Column("F1"),
    "parameters": Column("Params (M)", 1e-6, 2, is_score=False),
    "gflops": Column("GFLOPs", 1, is_score=False),
    "size_mb": Column("Size (MB)", 1, is_score=False),
    "fps": Column("FPS", 1, is_score=False),
}


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]
    notes: list[str]


def table_columns(study: Study) -> dict[str, Column]:
    """By their names in results.csv."""
    columns: dict[str, Column] = {}
    for name in study.settings.columns:
        if name == "class_ap50":
            keys = [key for result in study.results for key in result.values() if key.startswith("ap50_")]
            columns |= {key: Column(f"AP {key.removeprefix('ap50_')}") for key in keys}
        else:
            columns[name] = COLUMNS[name]
    return columns


def make_table(study: Study) -> Table:
    columns = table_columns(study)
    headings = ["Model", *(column.heading for column in columns.values())]
    rows = [[_label(row), *(_cell(row, *item) for item in columns.items())] for row in study.variants]
    notes = [SIMULATED_NOTE] * study.simulated + method_notes(study, columns.keys())
    try:
        if any(comparison.verdict for comparison in study.comparisons.values()):
            headings += [f"Δ {COLUMNS[study.settings.compare].heading}", "95% interval", "Verdict"]
            for cells, row in zip(rows, study.variants, strict=True):
                is_reference = row is study.reference
                cells += ["", "", "reference"] if is_reference else _compared(study.comparisons.get(row.name))
        notes += comparison_notes(study)
    except UserError as error:
        notes.append(f"The rows could not be compared: {error}")
    title = study.settings.title + " (simulated data)" * study.simulated
    return Table(title, headings, rows, [*notes, *study.settings.notes])


def comparison_rows(study: Study) -> list[dict[str, Any]]:
    """The comparisons as fractions, for comparisons.csv and W&B."""
    return [
        {"variant": name, "reference": study.reference.name, "metric": study.settings.compare}
        | {"difference": comparison.difference}
        | dict(zip(("low", "high"), comparison.interval or (None, None), strict=True))
        | {"verdict": comparison.verdict}
        for name, comparison in study.comparisons.items()
    ]


def _label(row: Variant) -> str:
    missing = [job for job in row.jobs if not job.metrics]
    fault = "failed" if all(job.status == "failed" for job in missing) else "unfinished"
    if len(missing) == len(row.jobs):
        return f"{row.label} ({fault})"
    return row.label + f" ({len(missing)} of {len(row.jobs)} runs {fault})" * bool(missing)


def _cell(row: Variant, name: str, column: Column) -> str:
    values = row.by_seed(name)
    if not values:
        return "-"
    mean = f"{fmean(values) * column.factor:.{column.decimals}f}"
    if len(values) == 1 or not column.is_score:
        return mean
    return f"{mean} ± {stdev(values) * column.factor:.{column.decimals}f}"


def _compared(comparison: Comparison | None) -> list[str]:
    if comparison is None:
        return ["-"] * 3
    if comparison.interval is None:
        return [_points(comparison.difference), "-", "-"]
    low, high = map(_points, comparison.interval)
    return [_points(comparison.difference), f"{low} to {high}", str(comparison.verdict)]


def _points(fraction: float) -> str:
    return f"{100 * fraction:+z.1f}".replace("-", "−")
