"""Precision against recall, and the course of training."""

import math

from matplotlib.ticker import EngFormatter, MaxNLocator

from gpr_lightning.evaluation.weighted_ap import RECALL_STEPS
from gpr_lightning.reports.curves import TOTAL_LOSS, precision_by_recall, training_curve
from gpr_lightning.reports.figures.style import Drawing, line_style, main_classes, short, styled
from gpr_lightning.reports.study import Study

VALIDATION = {"val/map50": "Validation mAP@0.5", "val/map50_95": "Validation mAP@0.5:0.95"}
_UNIT_SQUARE = {"xlim": (0, 1), "ylim": (0, 1.02), "xlabel": "Recall", "ylabel": "Precision"}


@styled
def draw_precision_recall(study: Study) -> Drawing:
    """A panel for each class with a curve for each row or, for one row, a curve for each class."""
    dataset = study.drawn[0].runs[0].dataset
    classes = main_classes(dataset)
    names: dict[int | None, str] = {None: "All classes"} if len(classes) > 1 else {}
    names |= {label: dataset.class_names[label] for label in classes}
    if len(study.drawn) == 1:
        figure = Drawing(2.8, simulated=study.simulated)
        axes = figure.add_subplot(**_UNIT_SQUARE)
        curves = [precision_by_recall(study.drawn[0], label) for label in names]
        colours = ["black" if label is None else classes[label] for label in names]
        lines = [
            axes.plot(RECALL_STEPS, y, color=colour)[0] for y, colour in zip(curves, colours, strict=True)
        ]
        figure.key(lines, list(names.values()))
        return figure

    columns = min(len(names), 3)
    figure = Drawing(2.5 * math.ceil(len(names) / columns), simulated=study.simulated)
    for axes, label in zip(figure.panels(len(names), columns, **_UNIT_SQUARE), names, strict=True):
        axes.set_title(short(names[label]))
        lines = [
            axes.plot(RECALL_STEPS, precision_by_recall(row, label), **line_style(index))[0]
            for index, row in enumerate(study.drawn)
        ]
    figure.key(lines, [row.label for row in study.drawn])
    return figure


@styled
def draw_training(study: Study) -> Drawing:
    """The loss and the validation scores of each row or, for one row, the terms of its loss."""
    figure = Drawing(2.4, simulated=study.simulated)
    if len(study.drawn) == 1:
        (row,) = study.drawn
        losses = [name for name in row.runs[0].history[0] if name.endswith("_loss")]
        terms = {name: name.removeprefix("train/").removesuffix("_loss") for name in losses}
        panels = figure.panels(2, 2)
        for axes, names in zip(panels, (terms, VALIDATION), strict=True):
            for index, name in enumerate(names):
                axes.plot(*training_curve(row, name), marker=".", label=names[name], **line_style(index))
            axes.legend()
        panels[0].set_title("Training loss")
    else:
        panels = figure.panels(3, 3)
        for axes, (name, title) in zip(
            panels, ({TOTAL_LOSS: "Training loss"} | VALIDATION).items(), strict=True
        ):
            axes.set_title(title)
            lines = [
                axes.plot(*training_curve(row, name), marker=".", ms=3, **line_style(index))[0]
                for index, row in enumerate(study.drawn)
            ]
        figure.key(lines, [row.label for row in study.drawn])
    for axes in panels:
        axes.set(xlabel="Training samples", xlim=(0, None), ylim=(0, None))
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(5))
    return figure
