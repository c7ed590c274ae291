"""An image as the tiles that a network sees, cut a few at a time so that the image may be a whole road.

Pooling, attention and the OEM all depend on the extent of their input, so tiles have the training size.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from gpr_lightning.data.boxes import LETTERBOX_GREY, paste, resize
from gpr_lightning.settings.framing import Framing, StripFraming

COLUMNS_PER_READ = 32  # of tiles
LETTERBOX_OVERLAP = 0.5


class Picture(Protocol):
    """A (height, width) uint8 image that is read as `picture[:, start:stop]`. An array is one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, selection: tuple[slice, slice], /) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Tiling:
    """Tiles on the canvas, which is the scaled image. They are numbered column by column."""

    factors: np.ndarray  # (4,): a box on the canvas is its box in the image times these
    columns: np.ndarray  # (n, 2): where each column of tiles starts and ends on the canvas
    rows: np.ndarray  # likewise
    frame: tuple[int, int]  # height and width of the network's input: a tile and its padding
    letterboxed: bool

    def __len__(self) -> int:
        return len(self.columns) * len(self.rows)

    @cached_property
    def windows(self) -> np.ndarray:
        """(tiles, 4) boxes on the canvas."""
        return _boxes(self.columns, self.rows)

    @cached_property
    def cores(self) -> np.ndarray:
        """Each window without the outer quarter of every overlap. Cores still overlap, so none has a gap."""
        return _boxes(_without_margins(self.columns), _without_margins(self.rows))

    @cached_property
    def corner(self) -> tuple[int, int]:
        """Where a tile's left and top lie in the frame."""
        width, height = self.windows[0, 2:].tolist()
        return ((self.frame[1] - width) // 2, (self.frame[0] - height) // 2) if self.letterboxed else (0, 0)

    def cut(self, picture: Picture) -> Iterator[np.ndarray]:
        """Every tile in its frame, in order."""
        for first in range(0, len(self.columns), COLUMNS_PER_READ):
            columns = self.columns[first : first + COLUMNS_PER_READ].tolist()
            start, stop = columns[0][0], columns[-1][1]
            source = picture[:, round(start / self.factors[0]) : round(stop / self.factors[0])]
            canvas, _ = resize(source, (stop - start) / source.shape[1], self.factors[1])
            for left, right in columns:
                for top, bottom in self.rows.tolist():
                    yield self._framed(canvas[top:bottom, left - start : right - start])

    def _framed(self, tile: np.ndarray) -> np.ndarray:
        if tile.shape == self.frame:
            return tile
        if not self.letterboxed:
            # As in training, a short scan is followed by more scan and a shallow one by its mean grey.
            tile = np.pad(tile, ((0, 0), (0, self.frame[1] - tile.shape[1])), mode="wrap")
        frame = np.full(self.frame, LETTERBOX_GREY if self.letterboxed else round(tile.mean()), np.uint8)
        paste(frame, tile, *self.corner)
        return frame


def plan_tiles(shape: tuple[int, ...], framing: Framing, stride: int, span: int | None = None) -> Tiling:
    """Lay out a (height, width) image for a network whose input's sides are multiples of `stride`.

    A letterbox model sees the whole image at once, or `span` columns of it at a time.
    """
    if isinstance(framing, StripFraming):
        width, height, factors = _scaled(shape, framing.scale_across, framing.scale_down)
        columns = _spans(width, framing.width, framing.overlap)
        rows = _spans(height, framing.height, framing.overlap)
        return Tiling(factors, columns, rows, (framing.height, framing.width), letterboxed=False)

    span = span or shape[1]
    scale = framing.size / max(shape[0], span)
    width, height, factors = _scaled(shape, scale, scale)
    tile_width = max(1, round(span * scale))
    # SCSA pools 7 cells of 8 pixels, hence at least 64.
    down, across = (max(math.ceil(side / stride + 0.5) * stride, 64) for side in (height, tile_width))
    columns = _spans(width, tile_width, LETTERBOX_OVERLAP)
    return Tiling(factors, columns, np.array([[0, height]]), (down, across), letterboxed=True)


def _scaled(shape: tuple[int, ...], across: float, down: float) -> tuple[int, int, np.ndarray]:
    width, height = max(1, round(shape[1] * across)), max(1, round(shape[0] * down))
    return width, height, np.array([width / shape[1], height / shape[0]] * 2)


def _spans(length: int, tile: int, overlap: float) -> np.ndarray:
    """The fewest evenly spaced tiles that cover `length` and share at least `overlap` of a tile."""
    if length <= tile:
        return np.array([[0, length]])
    steps = math.ceil((length - tile) / math.floor(tile * (1 - overlap)))
    starts = np.linspace(0, length - tile, steps + 1).round().astype(int)
    return np.stack([starts, starts + tile], axis=1)


def _without_margins(spans: np.ndarray) -> np.ndarray:
    cores, margins = spans.astype(float), (spans[:-1, 1] - spans[1:, 0]) / 4
    cores[:-1, 1] -= margins
    cores[1:, 0] += margins
    return cores


def _boxes(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    boxes = np.empty((len(columns), len(rows), 4), columns.dtype)
    boxes[..., 0::2], boxes[..., 1::2] = columns[:, None], rows
    return boxes.reshape(-1, 4)
