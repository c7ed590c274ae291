"""The rows of a table, side by side."""

from statistics import fmean

import numpy as np
from matplotlib import colormaps

from gpr_lightning.errors import UserError
from gpr_lightning.reports.figures.style import Drawing, line_style, short, styled
from gpr_lightning.reports.study import Study
from gpr_lightning.reports.table import COLUMNS, table_columns

MAX_BARS = 10
VERDICT_COLOURS = {"better": "#009E73", "worse": "#D55E00", "not distinguishable": "#555555", None: "#555555"}


@styled
def draw_bars(study: Study) -> Drawing:
    """Scores as they are. Sizes and speeds are hatched, and drawn as a share of the largest."""
    rows = study.drawn
    columns = list(table_columns(study).items())[-MAX_BARS:]
    figure = Drawing(3.4, simulated=study.simulated)
    axes, width, bars = figure.add_subplot(), 0.8 / len(columns), []
    for index, (name, column) in enumerate(columns):
        means = np.array([fmean(row.by_seed(name) or [0]) for row in rows])
        heights = 100 * (means if column.is_score else means / (means.max() or 1))
        places = np.arange(len(rows)) - 0.4 + (index + 0.5) * width
        colour, hatch = colormaps["tab10"](index), None if column.is_score else "////"
        bars.append(axes.bar(places, heights, width, color=colour, hatch=hatch, ec="white", lw=0)[0])
    axes.set_xticks(range(len(rows)), [short(row.label) for row in rows], rotation=25, ha="right")
    axes.set(ylabel="Score (%); hatched: % of the largest", ylim=(0, 102), xlim=(-0.6, len(rows) - 0.4))
    figure.key(bars, [column.heading for _, column in columns])
    return figure


@styled
def draw_differences(study: Study) -> Drawing:
    """Each row's difference from the reference, with its interval and verdict."""
    rows = [row for row in study.drawn if row.name in study.comparisons]
    if not rows:
        raise UserError("No row can be compared with the reference.")
    comparisons = [study.comparisons[row.name] for row in rows]
    figure = Drawing(0.9 + 0.26 * len(rows), simulated=study.simulated)
    axes = figure.add_subplot()
    axes.axvline(0, color="black", lw=0.8)
    for place, comparison in enumerate(comparisons):
        margin = None if comparison.margin is None else 100 * comparison.margin
        colour = VERDICT_COLOURS[comparison.verdict]
        axes.errorbar(100 * comparison.difference, place, xerr=margin, fmt="o", color=colour, capsize=3)
        verdict = comparison.verdict or "no verdict"
        axes.text(1.02, place, verdict, color=colour, va="center", transform=axes.get_yaxis_transform())
    axes.set_yticks(range(len(rows)), [short(row.label) for row in rows])
    metric = COLUMNS[study.settings.compare].heading
    axes.set(xlabel=f"{metric} minus that of {short(study.reference.label)}, in points")
    axes.set_ylim(len(rows) - 0.5, -0.5)
    return figure


@styled
def draw_speed(study: Study) -> Drawing:
    """The compared metric against FPS and against parameters, with its standard deviation over seeds."""
    metric = study.settings.compare
    figure = Drawing(2.9, simulated=study.simulated)
    costs = [cost for cost in ("fps", "parameters") if any(row.by_seed(cost) for row in study.drawn)]
    for axes, cost in zip(figure.panels(len(costs), len(costs)), costs, strict=True):
        marks = []
        for index, row in enumerate(study.drawn):
            scores, style = 100 * np.array(row.by_seed(metric)), line_style(index)
            place = fmean(row.by_seed(cost) or [np.nan]) * COLUMNS[cost].factor
            spread = scores.std(ddof=1) if len(scores) > 1 else None
            marker = "o" if style["linestyle"] == "-" else "^"
            drawn = axes.errorbar(
                place, scores.mean(), spread, fmt=marker, ms=6, lw=0.8, color=style["color"]
            )
            marks.append(drawn[0])
        axes.set(xlabel=COLUMNS[cost].heading, ylabel=f"{COLUMNS[metric].heading} (%)")
        axes.set_xlim(0, 1.03 * axes.get_xlim()[1])
    figure.key(marks, [row.label for row in study.drawn])
    return figure
