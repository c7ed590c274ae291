"""A paper's table as plain text cells, before any output format."""

from statistics import fmean, stdev
from typing import NamedTuple

from gpr_lightning.reports.results import Result
from gpr_lightning.settings.table import TableSettings

SIMULATED_NOTE = "SIMULATED DATA: these figures say nothing about real surveys."


class Column(NamedTuple):
    heading: str
    factor: float = 100
    decimals: int = 1
    varies_with_seed: bool = True


COLUMNS = {
    "map50": Column("mAP@0.5"),
    "map50_95": Column("mAP@0.5:0.95"),
    "yolo_map50": Column("YOLO-style mAP@0.5"),
    "yolo_map50_95": Column("YOLO-style mAP@0.5:0.95"),
    "precision": Column("P"),
    "recall": Column("R"),
    "f1": Column("F1"),
    "parameters": Column("Params (M)", 1e-6, 2, varies_with_seed=False),
    "gflops": Column("GFLOPs", 1, 1, varies_with_seed=False),
    "size_mb": Column("Size (MB)", 1, 1, varies_with_seed=False),
    "fps": Column("FPS", 1, 1, varies_with_seed=False),
}


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]
    notes: list[str]


def make_table(settings: TableSettings, results: list[Result]) -> Table:
    columns: dict[str, Column] = {}
    for name in settings.columns:
        if name == "class_ap50":
            keys = [key for result in results for key in result.figures() if key.startswith("ap50_")]
            columns |= {key: Column(f"AP {key.removeprefix('ap50_')}") for key in keys}
        else:
            columns[name] = COLUMNS[name]

    rows = []
    for variant in dict.fromkeys(result.variant for result in results):
        runs = [result for result in results if result.variant == variant]
        figures = [run.figures() for run in runs if run.metrics]
        label = runs[0].label
        if len(figures) < len(runs):
            label += f" ({len(runs) - len(figures)} of {len(runs)} runs failed)" if figures else " (failed)"
        rows.append(
            [label, *(_cell([run[key] for run in figures if key in run], columns[key]) for key in columns)]
        )

    simulated = any(result.metrics["simulated"] for result in results if result.metrics)
    title = f"{settings.title} (simulated data)" if simulated else settings.title
    notes = (
        [SIMULATED_NOTE] * simulated + _method(results, has_gflops="gflops" in columns) + list(settings.notes)
    )
    return Table(title, ["Model", *(column.heading for column in columns.values())], rows, notes)


def _cell(values: list[float], column: Column) -> str:
    if not values:
        return "-"
    mean = f"{fmean(values) * column.factor:.{column.decimals}f}"
    if len(values) == 1 or not column.varies_with_seed:
        return mean
    return f"{mean} ± {stdev(values) * column.factor:.{column.decimals}f}"


def _method(results: list[Result], *, has_gflops: bool) -> list[str]:
    finished = [result.metrics for result in results if result.metrics]
    if not finished:
        return []
    images = " or ".join(map(str, sorted({metrics["test"]["images"] for metrics in finished})))
    samples = " or ".join(f"{count:,}" for count in sorted({metrics["samples"] for metrics in finished}))
    seeds = len({result.seed for result in results})
    notes = [
        f"Percent on {images} test images, after {samples} training samples. "
        "AP is COCO's unless marked YOLO-style.",
        "P, R and F1 use the threshold chosen on validation." + " GFLOPs are for 640 × 640." * has_gflops,
        f"Mean ± standard deviation over {seeds} seeds."
        if seeds > 1
        else "One seed: gaps of a few points may be chance.",
    ]
    idle = {r.label: None for r in results if r.metrics and r.metrics.get("mask_empty_or_full", 0) > 0.5}
    if idle:
        notes.append(
            f"The OEM's mask was empty or full for most samples, so it did little in: {'; '.join(idle)}."
        )
    return notes
