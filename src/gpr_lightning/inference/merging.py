"""The detections of overlapping tiles, merged into one box per object as the tiles arrive.

Two tiles that see the same object agree about it in the strip that they share, even if each sees only a
part. Boxes that agree there are linked, and each chain of links is one object, however many tiles long.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gpr_lightning.data.boxes import box_sizes, pairwise_iou
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.tiling import Tiling

LINK_IOU = 0.5
# A far weaker box must not stretch a confident one, or bridge two of them.
LINK_SCORE_RATIO = 0.2
# An edge this close to a tile's border, in pixels, may be the border's doing.
BORDER = 4.0
TILES_PER_MERGE = 128


class TileMerger:
    """Takes each tile's detections in canvas pixels, in order, and keeps the objects that reach `threshold`.

    Of the tiles behind it, it remembers only the chains that may still grow.
    """

    def __init__(self, tiling: Tiling, threshold: float) -> None:
        self.tiling, self.threshold = tiling, threshold
        self._finished: list[Detections] = []
        self._waiting: list[Detections] = []
        self._first = 0  # the tile of _waiting[0]
        self._merge_at = TILES_PER_MERGE

    @property
    def complete(self) -> bool:
        return self._first + len(self._waiting) == len(self.tiling)

    def add(self, tile: Detections) -> None:
        self._waiting.append(tile)
        count = len(self._waiting)
        if self.complete or (count >= self._merge_at and count % len(self.tiling.rows) == 0):
            self._merge()

    def objects(self) -> Detections:
        return Detections.joined(self._finished)

    def _merge(self) -> None:
        tiles, rows = self._waiting, len(self.tiling.rows)
        parts = Detections.joined(tiles)
        if len(self.tiling) == 1 or not len(parts):
            self._finished.append(parts[parts.scores >= self.threshold])
            self._keep(len(tiles) - rows, tiles[-rows:])
            return
        windows, cores = self.tiling.windows[self._first :], self.tiling.cores[self._first :]
        tile_of = np.repeat(np.arange(len(tiles)), [len(tile) for tile in tiles])
        chain = _chains(tiles, windows, rows)
        objects, confirmed = _objects(parts, chain, windows[tile_of], cores[tile_of])
        growing = np.zeros(len(objects), bool)
        growing[chain[tile_of >= len(tiles) - rows]] = not self.complete
        self._finished.append(objects[confirmed & ~growing & (objects.scores >= self.threshold)])
        if not self.complete:
            needed = np.split(growing[chain], np.searchsorted(tile_of, np.arange(1, len(tiles))))
            start = int(tile_of[growing[chain]].min(initial=len(tiles) - 1)) // rows * rows
            self._keep(start, [tiles[index][needed[index]] for index in range(start, len(tiles))])

    def _keep(self, dropped: int, tiles: list[Detections]) -> None:
        self._first, self._waiting = self._first + dropped, tiles
        # Doubling keeps the work linear along an object that never ends.
        self._merge_at = TILES_PER_MERGE + 2 * len(tiles)


def _objects(
    parts: Detections, chain: np.ndarray, windows: np.ndarray, cores: np.ndarray
) -> tuple[Detections, np.ndarray]:
    """One detection per chain, and whether it stands. `windows` and `cores` are those of each part's tile."""

    def mean_by_chain(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(chain, values * weights) / np.bincount(chain, weights)

    boxes, count = parts.boxes, chain.max() + 1
    # Negating right and bottom makes "outermost" the minimum for all four edges.
    inward = np.array([1.0, 1.0, -1.0, -1.0])
    outermost_edge, outermost_border = np.full((2, count, 4), np.inf)
    np.minimum.at(outermost_edge, chain, boxes * inward)
    np.minimum.at(outermost_border, chain, windows * inward)
    sees_edge = windows * inward <= np.maximum(outermost_edge - BORDER, outermost_border)[chain]
    # A tile's say grows with its confidence and with how much of the object it sees.
    say = parts.scores * box_sizes(boxes).prod(axis=1).clip(min=1e-6)
    merged = np.stack([mean_by_chain(boxes[:, edge], say * sees_edge[:, edge]) for edge in range(4)], axis=1)

    # What only a tile's margin shows, its neighbour saw better and rejected.
    centres = ((merged[:, :2] + merged[:, 2:]) / 2)[chain]
    in_core = ((centres >= cores[:, :2]) & (centres <= cores[:, 2:])).all(axis=1)
    labels = np.zeros(count, parts.labels.dtype)
    labels[chain] = parts.labels
    scores = mean_by_chain(parts.scores, say).astype(np.float32)
    return Detections(merged, scores, labels), np.bincount(chain, in_core) > 0


def _chains(tiles: list[Detections], windows: np.ndarray, rows: int) -> np.ndarray:
    """The chain of every detection, in the order of `tiles`."""
    offsets = np.cumsum([0, *map(len, tiles)])
    below = [(tile, tile + 1) for tile in range(len(tiles)) if (tile + 1) % rows]
    beside = [(tile, tile + rows) for tile in range(len(tiles) - rows)]
    links = [
        _links(tiles[first], tiles[second], windows[second, :2], windows[first, 2:])
        + offsets[[first, second], None]
        for first, second in below + beside
    ]
    sources, destinations = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(len(sources)), (sources, destinations)), shape=(offsets[-1], offsets[-1]))
    return connected_components(graph, directed=False)[1]


def _links(first: Detections, second: Detections, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """(2, n) indices of the pairs that agree between the corners `start` and `end`. None is in two pairs."""
    limits = np.concatenate([start, start]), np.concatenate([end, end])
    agreement = pairwise_iou(first.boxes.clip(*limits), second.boxes.clip(*limits))
    weaker = np.minimum.outer(first.scores, second.scores)
    stronger = np.maximum.outer(first.scores, second.scores)
    allowed = (
        (agreement >= LINK_IOU)
        & np.equal.outer(first.labels, second.labels)
        & (weaker >= LINK_SCORE_RATIO * stronger)
    )
    worth = agreement * allowed * weaker * (1 + stronger / 1000)  # the stronger score only breaks ties
    rows, columns = linear_sum_assignment(worth, maximize=True)
    return np.stack([rows, columns])[:, allowed[rows, columns]]
