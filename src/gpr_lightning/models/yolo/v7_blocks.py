"""The layer-aggregation blocks and pooling pyramids of YOLOv7."""

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import conv_norm, down, max_pool_pyramid


class Concatenated(nn.ModuleList):
    """Branches that read one input, with their outputs side by side."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self], dim=1)


class Aggregation(nn.Module):
    """Two 1 × 1 branches of `width` and a chain of 3 × 3 layers, of which every `keep_every`th is merged."""

    def __init__(
        self, inputs: int, outputs: int, *, width: int, chain_width: int, depth: int, keep_every: int = 1
    ) -> None:
        super().__init__()
        self.keep_every = keep_every
        self.bypass, self.entry = conv_norm(inputs, width), conv_norm(inputs, width)
        self.chain = nn.ModuleList(
            conv_norm(chain_width if layer else width, chain_width, 3) for layer in range(depth)
        )
        self.merge = conv_norm(2 * width + depth // keep_every * chain_width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        chain = [self.entry(x)]
        for layer in self.chain:
            chain.append(layer(chain[-1]))
        return self.merge(torch.cat([self.bypass(x), *chain[:: self.keep_every]], dim=1))


def backbone_block(inputs: int, width: int, outputs: int) -> nn.Module:
    return Aggregation(inputs, outputs, width=width, chain_width=width, depth=4, keep_every=2)


def neck_block(inputs: int, outputs: int) -> nn.Module:
    return Aggregation(inputs, outputs, width=outputs, chain_width=outputs // 2, depth=4)


def tiny_block(inputs: int, outputs: int) -> nn.Module:
    return Aggregation(inputs, outputs, width=outputs // 2, chain_width=outputs // 2, depth=2)


def pool_and_down(inputs: int, outputs: int) -> nn.Module:
    """Halves the map: half the channels by max pooling, half by a strided convolution."""
    half = outputs // 2
    pooled = nn.Sequential(nn.MaxPool2d(2), conv_norm(inputs, half))
    return Concatenated([pooled, nn.Sequential(conv_norm(inputs, half), down(half, half))])


class _Pools(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return max_pool_pyramid(x)


def pyramid_block(inputs: int, width: int, *, deep: bool) -> nn.Module:
    """Max pools of 5, 9 and 13 on one branch, merged with a bypass."""
    before = [conv_norm(width, width, 3), conv_norm(width, width)] if deep else []
    after = [conv_norm(width, width, 3)] if deep else []
    pooled = nn.Sequential(conv_norm(inputs, width), *before, _Pools(), conv_norm(4 * width, width), *after)
    return nn.Sequential(Concatenated([pooled, conv_norm(inputs, width)]), conv_norm(2 * width, width))
