"""The cells of all detection levels as one flat list: finest level first, row by row."""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor


class Grid(NamedTuple):
    height: int  # of the network's input, in pixels
    width: int
    centres: Tensor  # (cells, 2): x and y in pixels
    strides: Tensor  # (cells, 1)
    levels: Tensor  # (cells,): the level of each cell
    level_strides: Tensor  # (levels,)
    level_sizes: Tensor  # (levels, 2): columns and rows


@lru_cache(maxsize=32)
@torch.inference_mode(False)  # a grid first made for prediction may later enter a loss
def make_grid(height: int, width: int, strides: tuple[int, ...], device: torch.device) -> Grid:
    sizes = [(-(-width // stride), -(-height // stride)) for stride in strides]
    cells = torch.cat(
        [torch.cartesian_prod(torch.arange(rows), torch.arange(columns)) for columns, rows in sizes]
    )
    level_sizes = torch.tensor(sizes)
    levels = torch.repeat_interleave(level_sizes.prod(dim=1))
    level_strides = torch.tensor(strides, dtype=torch.float32)
    cell_strides = level_strides[levels, None]
    centres = (cells.flip(1) + 0.5) * cell_strides
    tensors = (centres, cell_strides, levels, level_strides, level_sizes)
    return Grid(height, width, *(tensor.to(device) for tensor in tensors))


def flatten_levels(maps: list[Tensor]) -> Tensor:
    """One (batch, channels, h, w) map per level to float32 (batch, cells, channels), in the grid's order."""
    return torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in maps], dim=1).float()
