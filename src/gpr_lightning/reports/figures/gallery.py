"""Captioned pictures in a grid. They share one set of axes, which is many times faster than one each."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from gpr_lightning.data.boxes import clip_boxes, resize
from gpr_lightning.reports.figures.style import DPI, WIDTH, Drawing, short

SHEET_WIDTH = round(WIDTH * DPI) - 12  # pixels, inside the figure's margins
CAPTION_HEIGHT = 26
GAP = 10
LETTER_WIDTH = 8.5
MAX_TAGS = 8
DASHES = (0, (2, 1))


class Mark(NamedTuple):
    box: np.ndarray  # left, top, right, bottom in the panel's pixels
    colour: str
    dashed: bool = False
    tag: str = ""


class Panel(NamedTuple):
    caption: str
    pixels: np.ndarray  # (height, width) uint8
    marks: Sequence[Mark] = ()
    heat: np.ndarray | None = None  # from 0 to 1, over the same extent


def gallery(groups: Sequence[Sequence[Panel]], columns: int, aspect: float, *, simulated: bool) -> Drawing:
    """Each group starts a new line of cells, which are `aspect` times as wide as high."""
    width = (SHEET_WIDTH + GAP) // columns - GAP
    height = math.ceil(width / aspect)
    placed, top = [], 0
    for group in groups:
        for index, panel in enumerate(group):
            line, column = divmod(index, columns)
            placed.append((panel, column * (width + GAP), top + (line + 1) * CAPTION_HEIGHT + line * height))
        top += math.ceil(len(group) / columns) * (CAPTION_HEIGHT + height) + GAP

    sheet = np.full((top, SHEET_WIDTH, 3), 255, np.uint8)
    figure = Drawing(top / DPI + 0.1, simulated=simulated)
    axes = figure.add_subplot()
    axes.set_axis_off()
    marks: list[Mark] = []
    for panel, left, upper in placed:
        scale = min(width / panel.pixels.shape[1], height / panel.pixels.shape[0])
        pixels, factors = resize(panel.pixels, scale, scale)
        sheet[upper : upper + pixels.shape[0], left : left + pixels.shape[1]] = _coloured(pixels, panel.heat)
        axes.text(left, upper - 6, short(panel.caption, int(width / LETTER_WIDTH)), size=7, in_layout=False)
        for index, mark in enumerate(panel.marks):
            box = clip_boxes(mark.box * factors, *pixels.shape[::-1]) + np.tile((left, upper), 2)
            marks.append(mark._replace(box=box))
            if mark.tag and index < MAX_TAGS:
                _draw_tag(axes, marks[-1], right=left + pixels.shape[1], top=upper)
    axes.imshow(sheet, extent=(0, SHEET_WIDTH, top, 0), interpolation="none")
    if marks:
        outlines = PolyCollection(
            [mark.box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 2) for mark in marks],
            facecolors="none",
            edgecolors=[mark.colour for mark in marks],
            linestyles=[DASHES if mark.dashed else "-" for mark in marks],
            linewidths=1.0,
        )
        axes.add_collection(outlines, autolim=False)
    return figure


def _coloured(pixels: np.ndarray, heat: np.ndarray | None) -> np.ndarray:
    if heat is None:
        return pixels[..., None]
    colours = colormaps["inferno"](cv2.resize(heat, pixels.shape[::-1]), bytes=True)[..., :3]
    return (0.4 * pixels[..., None] + 0.6 * colours).astype(np.uint8)


def _draw_tag(axes: Axes, mark: Mark, right: int, top: int) -> None:
    """Above the box's corner, but inside the picture."""
    place = min(mark.box[0], right - 7 * len(mark.tag)), max(mark.box[1] - 3, top + 12)
    backing = {"facecolor": mark.colour, "pad": 0.4, "lw": 0}
    axes.text(*place, mark.tag, size=5, bbox=backing, in_layout=False)
