"""Remove what neighbouring traces share, and keep long flat defects.

A mean or median trace would absorb a flat defect that fills most of its window, and print its negative on
the sound road beside it. The background here is, at each time, the mean of the window's quietest quarter.
"""

import numpy as np
from scipy import ndimage

WINDOW_BLOCKS = 20
QUIET_BLOCKS = 5


def block_edges(columns: int, window_columns: float) -> np.ndarray:
    """The first column of each block, then `columns`. The last block takes what is left over."""
    size = max(1, int(min(columns, window_columns) / WINDOW_BLOCKS))
    return np.append(np.arange(columns // size) * size, columns)


def block_means(radargram: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(rows, columns) to (blocks, rows), for `edges` that count from its first column."""
    return np.add.reduceat(radargram.T, edges[:-1]) / np.diff(edges).astype(np.float32)[:, None]


def windows(blocks: np.ndarray, count: int) -> np.ndarray:
    """The blocks (len(blocks), window) around each of `blocks`, moved inwards at the ends of all `count`."""
    size = min(WINDOW_BLOCKS, count)
    return (blocks - size // 2).clip(0, count - size)[:, None] + np.arange(size)


def quiet_means(means: np.ndarray, members: np.ndarray, period_rows: float) -> np.ndarray:
    """The background (windows, rows) of each window, whose `members` index `means` (blocks, rows)."""
    energy = ndimage.gaussian_filter1d(means**2, period_rows / 2, axis=1)[members]
    loudest = np.sort(energy, axis=1)[:, min(QUIET_BLOCKS, members.shape[1]) - 1, None]
    # An abrupt change of blocks from one row to the next would draw a line across the scan.
    weights = ndimage.gaussian_filter1d((energy <= loudest).astype(np.float32), period_rows / 4, truncate=2.5)
    return (means[members] * weights).sum(axis=1) / weights.sum(axis=1)


def between_blocks(backgrounds: np.ndarray, edges: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(blocks, rows) to (rows, columns), on straight lines between the middles of the blocks."""
    blocks = np.arange(len(backgrounds), dtype=np.float32)
    position = np.interp(columns + 0.5, (edges[:-1] + edges[1:]) / 2, blocks).astype(np.float32)
    return ((1 - np.abs(position[:, None] - blocks)).clip(min=0) @ backgrounds).T
