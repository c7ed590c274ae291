"""An image as the tiles that a network sees.

Pooling, attention and the OEM all depend on the extent of their input, so tiles have the training size.
"""

import math
from typing import NamedTuple

import numpy as np

from gpr_lightning.data.boxes import LETTERBOX_GREY, paste, resize
from gpr_lightning.settings.framing import Framing, LetterboxFraming, StripFraming


class Tiling(NamedTuple):
    canvas: np.ndarray  # the scaled and padded image
    columns: np.ndarray  # (n, 2): where each column of tiles starts and ends on the canvas
    rows: np.ndarray  # likewise
    factors: np.ndarray  # (4,): a box on the canvas is its box in the image times `factors`, plus `offset`
    offset: np.ndarray

    def windows(self) -> np.ndarray:
        """(tiles, 4) boxes on the canvas, row by row."""
        return np.array(
            [[left, top, right, bottom] for top, bottom in self.rows for left, right in self.columns]
        )


def tile_image(image: np.ndarray, framing: Framing, stride: int) -> Tiling:
    """Lay out a (height, width) uint8 image for a network whose coarsest level has `stride`."""
    return _strip(image, framing) if framing.kind == "strip" else _letterbox(image, framing, stride)


def _strip(image: np.ndarray, framing: StripFraming) -> Tiling:
    canvas, factors = resize(image, framing.scale_across, framing.scale_down)
    # As in training, a short scan is followed by more scan and a shallow one by its mean grey.
    if (missing := framing.width - canvas.shape[1]) > 0:
        canvas = np.pad(canvas, ((0, 0), (0, missing)), mode="wrap")
    if (missing := framing.height - canvas.shape[0]) > 0:
        canvas = np.pad(canvas, ((0, missing), (0, 0)), constant_values=round(canvas.mean()))
    columns = _spans(canvas.shape[1], framing.width, framing.overlap)
    rows = _spans(canvas.shape[0], framing.height, framing.overlap)
    return Tiling(canvas, columns, rows, factors, np.zeros(4, np.float32))


def _spans(length: int, tile: int, overlap: float) -> np.ndarray:
    """The fewest evenly spaced tiles that cover `length` and share at least `overlap` of a tile."""
    steps = math.ceil((length - tile) / math.floor(tile * (1 - overlap)))
    starts = np.linspace(0, length - tile, steps + 1).round().astype(int)
    return np.stack([starts, starts + tile], axis=1)


def _letterbox(image: np.ndarray, framing: LetterboxFraming, stride: int) -> Tiling:
    scale = framing.size / max(image.shape)
    scaled, factors = resize(image, scale, scale)
    height, width = (math.ceil(side / stride + 0.5) * stride for side in scaled.shape)
    height, width = max(height, 64), max(width, 64)  # SCSA pools 7 cells of 8 pixels
    canvas = np.full((height, width), LETTERBOX_GREY, np.uint8)
    left, top = (width - scaled.shape[1]) // 2, (height - scaled.shape[0]) // 2
    paste(canvas, scaled, left, top)
    offset = np.array([left, top] * 2, np.float32)
    return Tiling(canvas, np.array([[0, width]]), np.array([[0, height]]), factors, offset)
