"""Which classes and which box widths a model gets wrong."""

import math

import numpy as np
from matplotlib.axes import Axes

from gpr_lightning.data.boxes import box_sizes
from gpr_lightning.evaluation.mistakes import confusion_matrix, map_by_width
from gpr_lightning.reports.figures.style import Drawing, line_style, main_classes, short, styled
from gpr_lightning.reports.study import Study

WIDTH_RANGES = 4


@styled
def draw_confusion(study: Study) -> Drawing:
    """A matrix for each row, summed over its seeds and folds. Each true class's column adds up to 100%."""
    rows, dataset = study.drawn, study.drawn[0].runs[0].dataset
    kept, classes = main_classes(dataset), len(dataset.class_names)
    names = [short(dataset.class_names[label], 16) for label in kept] + ["background"]
    columns = min(len(rows), max(1, 12 // len(names)))
    lines = math.ceil(len(rows) / columns)
    figure = Drawing(0.9 + lines * (0.25 + max(0.38 * len(names), 2 / columns)), simulated=study.simulated)
    for index, (axes, row) in enumerate(zip(figure.panels(len(rows), columns), rows, strict=True)):
        counts = sum(confusion_matrix(run.detections, run.scans, classes) for run in row.runs)
        shares = counts / np.maximum(np.sum(counts, axis=0), 1)
        shown = np.ix_([*kept, classes], [*kept, classes])
        _draw_matrix(axes, np.asarray(counts)[shown], shares[shown])
        axes.set(title=short(row.label, 100 // columns), xticks=[], yticks=[])
        if index % columns == 0:
            axes.set_yticks(range(len(names)), names)
            axes.set_ylabel("Predicted")
        if index // columns == lines - 1:
            axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
            axes.set_xlabel("True")
    return figure


def _draw_matrix(axes: Axes, counts: np.ndarray, shares: np.ndarray) -> None:
    places = np.arange(len(counts))
    axes.pcolormesh(places, places, shares, cmap="Blues", vmin=0, vmax=1)
    axes.invert_yaxis()
    axes.set_frame_on(False)
    # The last cell, background taken for background, has no meaning in detection.
    for (predicted, true), share in list(np.ndenumerate(shares))[:-1]:
        text, colour = f"{share:.0%}\n{counts[predicted, true]:,}", "white" if share > 0.55 else "black"
        axes.text(true, predicted, text, ha="center", va="center", size=7, color=colour, in_layout=False)


@styled
def draw_widths(study: Study) -> Drawing:
    """mAP@0.5 in ranges of box width that hold about equally many test labels."""
    widths = np.concatenate([box_sizes(run.matches.objects.boxes)[:, 0] for run in study.drawn[0].seeds[0]])
    edges = np.unique(np.quantile(widths, np.arange(1, WIDTH_RANGES) / WIDTH_RANGES).round())
    counts = np.bincount(np.digitize(widths, edges), minlength=len(edges) + 1)
    limits = [math.floor(widths.min()), *edges, math.ceil(widths.max())]
    used = np.flatnonzero(counts)
    figure = Drawing(2.6, simulated=study.simulated)
    axes, lines = figure.add_subplot(), []
    for index, row in enumerate(study.drawn):
        values = np.nanmean([map_by_width(run.matches, edges)[used] for run in row.runs], axis=0)
        lines += axes.plot(100 * values, marker="o", clip_on=False, **line_style(index))
    axes.set_xticks(
        range(len(used)), [f"{limits[i]:.0f}–{limits[i + 1]:.0f} px\nn = {counts[i]}" for i in used]
    )
    axes.set(xlabel="Box width", ylabel="mAP@0.5 (%)", ylim=(0, 100), xlim=(-0.4, len(used) - 0.6))
    figure.key(lines, [row.label for row in study.drawn])
    return figure
