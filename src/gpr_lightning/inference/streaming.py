"""The one path from an image to its boxes. Validation, testing and prediction all take it."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple, Protocol

import numpy as np

from gpr_lightning.data.boxes import box_sizes, clip_boxes
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.merging import TileMerger
from gpr_lightning.inference.suppression import suppress
from gpr_lightning.inference.tiling import Picture, Tiling, plan_tiles
from gpr_lightning.settings.framing import Framing

MIN_SCORE = 0.001
MAX_CANDIDATES_PER_TILE = 3000
MAX_DETECTIONS_PER_TILE = 300
PIXELS_PER_BATCH = 16 * 256 * 128

# For each tile, its boxes (n, 4) and their class scores (n, classes).
Outputs = Iterable[tuple[np.ndarray, np.ndarray]]


class Runner(Protocol):
    """A network in some runtime. The sides of its input are multiples of `stride`."""

    stride: int
    nms_free: bool

    def __call__(self, pixels: np.ndarray) -> Outputs:
        """Start on (batch, 1, height, width) uint8. The work may go on until the outputs are read."""


class _Tile(NamedTuple):
    merger: TileMerger
    number: int
    pixels: np.ndarray


def tiles_per_batch(height: int, width: int) -> int:
    return max(1, PIXELS_PER_BATCH // (height * width))


def find_boxes(
    runner: Runner,
    framing: Framing,
    pictures: Iterable[Picture],
    threshold: float = 0.0,
    span: int | None = None,
) -> Iterator[Detections]:
    """For each picture, the boxes that reach `threshold`, best first and in its own pixels.

    Tiles of consecutive pictures share batches. Only two are in memory, however long a picture is.
    """

    def tiles() -> Iterator[_Tile]:
        for picture in pictures:
            merger = TileMerger(plan_tiles(picture.shape, framing, runner.stride, span), threshold)
            yield from (_Tile(merger, *numbered) for numbered in enumerate(merger.tiling.cut(picture)))

    for (merger, number, pixels), (boxes, scores) in _with_outputs(runner, tiles()):
        tiling = merger.tiling
        found = _candidates(boxes, scores, *pixels.shape[::-1])
        if len(tiling) == 1:  # no weak box can be part of another tile's object
            found = found[found.scores >= threshold]
        found = found if runner.nms_free else suppress(found, framing.nms_iou)
        merger.add(_on_canvas(found[:MAX_DETECTIONS_PER_TILE], tiling, number))
        if merger.complete:
            found = merger.objects()
            found = found.with_boxes(found.boxes / tiling.factors)
            # Even a network that repeats no box within a tile may repeat one in the next.
            alone = runner.nms_free and len(tiling) == 1
            yield found if alone else suppress(found, framing.nms_iou)


def _with_outputs(
    runner: Runner, tiles: Iterator[_Tile]
) -> Iterator[tuple[_Tile, tuple[np.ndarray, np.ndarray]]]:
    """The runner is kept a batch ahead, so that it works while tiles are cut and boxes are merged."""
    earlier: Iterable[tuple[_Tile, tuple[np.ndarray, np.ndarray]]] = ()
    for (height, width), alike in groupby(tiles, key=lambda tile: tile.pixels.shape):
        while batch := list(islice(alike, tiles_per_batch(height, width))):
            started = zip(batch, runner(np.stack([tile.pixels for tile in batch])[:, None]), strict=True)
            yield from earlier
            earlier = started
    yield from earlier


def _candidates(boxes: np.ndarray, scores: np.ndarray, width: int, height: int) -> Detections:
    """One tile's best pairs of box and class, best first, inside its frame."""
    flat = np.flatnonzero(scores > MIN_SCORE)
    flat = flat[np.argsort(-scores.ravel()[flat], kind="stable")[:MAX_CANDIDATES_PER_TILE]]
    cells, labels = np.divmod(flat, scores.shape[1])
    found = Detections(clip_boxes(boxes[cells], width, height), scores.ravel()[flat], labels)
    return found[box_sizes(found.boxes).min(axis=1) > 0]


def _on_canvas(found: Detections, tiling: Tiling, number: int) -> Detections:
    """In float64, which still resolves a pixel far down the road."""
    left, top, right, bottom = tiling.windows[number].tolist()
    boxes = found.boxes + np.array([left - tiling.corner[0], top - tiling.corner[1]] * 2, float)
    inside = boxes.clip((left, top) * 2, (right, bottom) * 2)
    # A box that lies mostly in the padding belongs to the padding.
    return found.with_boxes(inside)[(box_sizes(inside) > box_sizes(boxes) / 2).all(axis=1)]
