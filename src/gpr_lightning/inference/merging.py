"""The detections of overlapping tiles, merged into one box per object.

Two tiles that see the same object agree about it in the strip that they share, even if each sees only a
part. Boxes that agree there are linked, and each chain of links is one object, however many tiles long.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gpr_lightning.data.boxes import box_sizes, pairwise_iou
from gpr_lightning.inference.detections import Detections

LINK_IOU = 0.5
# A far weaker box must not stretch a confident one, or bridge two of them.
LINK_SCORE_RATIO = 0.2
# An edge this close to a tile's border, in pixels, may be the border's doing.
BORDER = 4.0


def merge_tiles(tiles: list[Detections], windows: np.ndarray, columns: int) -> Detections:
    """Merge detections in canvas pixels, from tiles whose (n, 4) `windows` form rows of `columns`."""
    if len(tiles) == 1:
        return tiles[0]
    boxes = np.concatenate([tile.boxes for tile in tiles])
    scores = np.concatenate([tile.scores for tile in tiles])
    labels = np.concatenate([tile.labels for tile in tiles])
    seen_in = np.repeat(windows, [len(tile) for tile in tiles], axis=0)
    count, chain = _chains(tiles, windows, columns)

    def mean_by_chain(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(chain, values * weights, count) / np.bincount(chain, weights, count)

    # Negating right and bottom makes "outermost" the minimum for all four edges.
    inward = np.array([1, 1, -1, -1])
    outermost_edge, outermost_border = np.full((2, count, 4), np.inf)
    np.minimum.at(outermost_edge, chain, boxes * inward)
    np.minimum.at(outermost_border, chain, seen_in * inward)
    sees_edge = seen_in * inward <= np.maximum(outermost_edge - BORDER, outermost_border)[chain]
    # A tile's say grows with its confidence and with how much of the object it sees.
    say = scores * box_sizes(boxes).prod(axis=1).clip(min=1e-6)
    merged = np.stack([mean_by_chain(boxes[:, edge], say * sees_edge[:, edge]) for edge in range(4)], axis=1)

    # What only a tile's margin shows, its neighbour saw better and rejected.
    centres = ((merged[:, :2] + merged[:, 2:]) / 2)[chain]
    cores = np.repeat(_cores(windows, columns), [len(tile) for tile in tiles], axis=0)
    in_core = ((centres >= cores[:, :2]) & (centres <= cores[:, 2:])).all(axis=1)
    chain_labels = np.zeros(count, labels.dtype)
    chain_labels[chain] = labels
    found = Detections(merged.astype(np.float32), mean_by_chain(scores, say).astype(np.float32), chain_labels)
    return found[np.bincount(chain, in_core, count) > 0]


def _neighbours(count: int, columns: int) -> list[tuple[int, int, int]]:
    """Each tile, the next one along an axis, and that axis: 0 across, 1 down."""
    across = [(tile, tile + 1, 0) for tile in range(count) if (tile + 1) % columns]
    return across + [(tile, tile + columns, 1) for tile in range(count - columns)]


def _cores(windows: np.ndarray, columns: int) -> np.ndarray:
    """Each window without the outer quarter of every overlap. Cores still overlap, so none has a gap."""
    cores = windows.astype(float)
    for first, second, axis in _neighbours(len(windows), columns):
        margin = (windows[first, axis + 2] - windows[second, axis]) / 4
        cores[first, axis + 2] -= margin
        cores[second, axis] += margin
    return cores


def _chains(tiles: list[Detections], windows: np.ndarray, columns: int) -> tuple[int, np.ndarray]:
    """The number of chains, and the chain of every detection, in the order of `tiles`."""
    offsets = np.cumsum([0, *map(len, tiles)])
    links = [
        _links(tiles[first], tiles[second], np.r_[windows[second, :2], windows[first, 2:]])
        + offsets[[first, second], None]
        for first, second, _ in _neighbours(len(tiles), columns)
    ]
    sources, destinations = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(len(sources)), (sources, destinations)), shape=(offsets[-1], offsets[-1]))
    return connected_components(graph, directed=False)


def _links(first: Detections, second: Detections, shared: np.ndarray) -> np.ndarray:
    """(2, n) indices of the pairs that agree within the `shared` box. No detection is in two pairs."""
    limits = np.tile(shared[:2], 2), np.tile(shared[2:], 2)
    agreement = pairwise_iou(first.boxes.clip(*limits), second.boxes.clip(*limits))
    weaker = np.minimum.outer(first.scores, second.scores)
    allowed = (
        (agreement >= LINK_IOU)
        & np.equal.outer(first.labels, second.labels)
        & (weaker >= LINK_SCORE_RATIO * np.maximum.outer(first.scores, second.scores))
    )
    rows, columns = linear_sum_assignment(agreement * weaker * allowed, maximize=True)
    return np.stack([rows, columns])[:, allowed[rows, columns]]
