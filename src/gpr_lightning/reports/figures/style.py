"""The look that all figures share, and their files."""

import io
import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from PIL import Image

from gpr_lightning.data.dataset import Dataset
from gpr_lightning.reports.contact_sheet import COLOURS

WIDTH = 7.2  # inches: the text width of a two-column page
DPI = 150
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
ROW_COLOURS = ("#000000", "#E69F00", "#56B4E9", "#009E73", "#CC79A7", "#0072B2", "#D55E00")
OTHER_CLASSES = "#FFFFFF"
# Matplotlib's own font has no Chinese, Japanese or Korean letters.
_FALLBACK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "SimHei")
_INSTALLED = set(fontManager.get_font_names())
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names are users' text, in which a dollar sign is just that
    "text.usetex": False,
    "font.family": ["DejaVu Sans", *(font for font in _FALLBACK_FONTS if font in _INSTALLED)],
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titley": 1.0,  # a fixed place saves measuring every axis to find one
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def styled(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Run with the style in force, and leave the caller's matplotlib settings as they were."""

    @wraps(function)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        with matplotlib.rc_context(_STYLE):
            return function(*args, **kwargs)

    return wrapper


class Drawing(Figure):
    """A figure that needs no pyplot, and so no display. It says so itself if it shows simulated data."""

    def __init__(self, height: float, *, simulated: bool = False) -> None:
        super().__init__((WIDTH, height + 0.2 * simulated), DPI, layout="constrained")
        FigureCanvasAgg(self)
        if simulated:
            self.suptitle("SIMULATED DATA", x=0.995, ha="right", size=7, color="#B00020")

    def panels(self, count: int, columns: int, **options: Any) -> list[Axes]:
        rows = math.ceil(count / columns)
        grid = self.add_gridspec(rows, columns)
        return [self.add_subplot(grid[index], **options) for index in range(count)]

    def key(self, handles: Sequence[Artist], labels: Sequence[str]) -> None:
        labels = [short(label) for label in labels]
        columns = min(6, int(110 / (max(map(len, labels)) + 8)))
        self.legend(handles, labels, loc="outside lower center", ncols=columns)
        self.set_figheight(self.get_figheight() + 0.17 * math.ceil(len(labels) / columns))

    @styled
    def png(self) -> bytes:
        assert isinstance(self.canvas, FigureCanvasAgg)
        self.canvas.draw()
        self.set_layout_engine(None)  # or the PDF would be laid out again, and drawn twice for that
        stream = io.BytesIO()
        pixels = Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")
        pixels.save(stream, "PNG", dpi=(DPI, DPI), compress_level=3)
        return stream.getvalue()

    @styled
    def pdf(self) -> bytes:
        stream = io.BytesIO()
        self.savefig(stream, format="pdf", metadata={"CreationDate": None})
        return stream.getvalue()

    _repr_png_ = png


def line_style(index: int) -> dict[str, Any]:
    turn, colour = divmod(index, len(ROW_COLOURS))
    return {"color": ROW_COLOURS[colour], "linestyle": "--" if turn % 2 else "-"}


def main_classes(dataset: Dataset) -> dict[int, str]:
    """The commonest classes, as many as can have a colour of their own, and those colours."""
    labels = np.concatenate([scan.labels for scans in dataset.splits.values() for scan in scans])
    classes, counts = np.unique(labels, return_counts=True)
    commonest = classes[np.argsort(-counts, kind="stable")[: len(COLOURS)]]
    return dict(zip(sorted(commonest.tolist()), COLOURS, strict=False))


def short(text: str, limit: int = 36) -> str:
    """Printable, and cut in the middle, since names tend to differ at their ends."""
    text = "".join(letter if letter.isprintable() else "?" for letter in text)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-(limit - limit // 2 - 1) :]}"
