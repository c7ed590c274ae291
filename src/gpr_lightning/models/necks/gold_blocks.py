"""The parts of Gold-YOLO's neck."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.attention.heads import attend
from gpr_lightning.models.blocks import Residual, batch_norm, conv_norm, with_activation
from gpr_lightning.models.depthwise import Depthwise
from gpr_lightning.models.reparameterised import rep_conv


def resize_like(x: Tensor, other: Tensor) -> Tensor:
    """Shrinks by averaging, and enlarges bilinearly."""
    if x.shape[2] >= other.shape[2]:
        return functional.avg_pool2d(x, x.shape[2] // other.shape[2])
    return functional.interpolate(x, other.shape[2:], mode="bilinear")


def gather(maps: list[Tensor], like: Tensor) -> Tensor:
    return torch.cat([x if x is like else resize_like(x, like) for x in maps], dim=1)


def conv_relu(inputs: int, outputs: int) -> nn.Module:
    return with_activation(conv_norm(inputs, outputs), functional.relu)


def rep_blocks(width: int, depth: int) -> nn.Module:
    return nn.Sequential(
        *(
            rep_conv(width, width, identity=batch_norm(width), activation=functional.relu)
            for _ in range(depth)
        )
    )


class FuseNeighbours(nn.Module):
    """A level of `width` channels, with the finer one of half that and the narrowed coarser one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own, self.merge = conv_relu(width, width), conv_relu(width // 2 + 2 * width, width)

    def forward(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> Tensor:
        own = self.own(middle)
        return self.merge(gather([fine, own, coarse], like=own))


class Inject(nn.Module):
    """Gates and shifts a level by what was gathered from all levels, then refines it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.local, self.gate, self.shift = (conv_norm(width, width, activate=False) for _ in range(3))
        self.refine = rep_blocks(width, 4)

    def forward(self, x: Tensor, gathered: Tensor) -> Tensor:
        gate = resize_like(functional.hardsigmoid(self.gate(gathered)), x)
        return self.refine(self.local(x) * gate + resize_like(self.shift(gathered), x))


class _Attention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.query_key_value = conv_norm(channels, 128, activate=False)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.query_key_value(x).split([32, 32, 64], dim=1)
        return attend(query, key, value, heads=4, scale=1.0)


def transformer_block(channels: int) -> nn.Module:
    def linear(inputs: int) -> nn.Module:
        return conv_norm(inputs, channels, activate=False)

    return nn.Sequential(
        Residual(_Attention(channels), nn.ReLU6(), linear(64)),
        Residual(linear(channels), Depthwise(channels, 3), nn.ReLU6(), linear(channels)),
    )
