"""Attention between the cells of a map."""

from torch import Tensor
from torch.nn import functional


def split_heads(x: Tensor, heads: int) -> Tensor:
    """(batch, channels, h, w) to (batch, heads, cells, channels of a head)."""
    return x.flatten(2).unflatten(1, (heads, -1)).transpose(2, 3)


def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, scale: float | None = None) -> Tensor:
    """Softmax attention of every cell to every cell, with the shape of `value`."""
    # The fused kernels want each head's channels next to each other.
    split = [split_heads(x, heads).contiguous() for x in (query, key, value)]
    mixed = functional.scaled_dot_product_attention(split[0], split[1], split[2], scale=scale)
    return mixed.transpose(2, 3).reshape(value.shape)
