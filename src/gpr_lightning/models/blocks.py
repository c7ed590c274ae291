"""Convolution blocks that the YOLO families share. All maps are (batch, channels, height, width)."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from gpr_lightning.models.depthwise import Depthwise
from gpr_lightning.models.pointwise import Pointwise

# Builds a module that keeps the given number of channels.
UnitFactory = Callable[[int], nn.Module]
Activation = Callable[[Tensor], Tensor]
AnyModule = TypeVar("AnyModule", bound=nn.Module)


class Body(nn.Module):
    """Gives one map per level, finest first, with `widths` channels."""

    widths: tuple[int, ...]


class Foldable(nn.Module, ABC):
    @abstractmethod
    def fold(self) -> None:
        """Take a faster form with the same output. The block can no longer be trained."""


def batch_norm(channels: int) -> nn.BatchNorm2d:
    return nn.BatchNorm2d(channels, eps=1e-3, momentum=0.03)


class Normalised(Foldable):
    """A convolution, batch norm and, if `activate` is on, SiLU."""

    def __init__(self, conv: nn.Conv2d, *, activate: bool) -> None:
        super().__init__()
        self.conv = conv
        self.norm: nn.Module = batch_norm(conv.out_channels)
        self.activation: Activation | None = functional.silu if activate else None

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(self.conv(x))
        return self.activation(x) if self.activation else x

    def fold(self) -> None:
        if isinstance(self.norm, nn.modules.batchnorm._BatchNorm):
            self.conv = fuse_conv_bn_eval(self.conv, self.norm)
            self.norm = nn.Identity()


def with_activation(module: AnyModule, activation: Activation) -> AnyModule:
    """Put `activation` in the place of SiLU throughout `module`."""
    for block in module.modules():
        if isinstance(block, Normalised) and block.activation:
            block.activation = activation
    return module


def conv_norm(
    inputs: int, outputs: int, kernel: int = 1, *, stride: int = 1, activate: bool = True
) -> Normalised:
    if kernel == stride == 1:
        return Normalised(Pointwise(inputs, outputs, bias=False), activate=activate)
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return Normalised(conv, activate=activate)


def down(inputs: int, outputs: int) -> Normalised:
    return conv_norm(inputs, outputs, 3, stride=2)


def depthwise_norm(channels: int, kernel: int, *, activate: bool = True) -> Normalised:
    return Normalised(Depthwise(channels, kernel, bias=False), activate=activate)


def join_upsampled(coarse: Tensor, fine: Tensor) -> Tensor:
    """Double the size of `coarse` and put its channels before those of `fine`."""
    return torch.cat([functional.interpolate(coarse, scale_factor=2.0), fine], dim=1)


class Residual(nn.Sequential):
    """Layers whose input is added to their output."""

    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


def two_convs(width: int) -> nn.Sequential:
    """YOLOv8's unit."""
    return nn.Sequential(conv_norm(width, width, 3), conv_norm(width, width, 3))


def two_convs_residual(width: int) -> nn.Module:
    return Residual(*two_convs(width))


class C3(nn.Module):
    """Two half-width branches, of which one passes through `depth` units."""

    def __init__(self, inputs: int, outputs: int, unit: UnitFactory, depth: int = 1) -> None:
        super().__init__()
        width = outputs // 2
        self.deep = nn.Sequential(conv_norm(inputs, width), *(unit(width) for _ in range(depth)))
        self.bypass = conv_norm(inputs, width)
        self.merge = conv_norm(2 * width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.merge(torch.cat([self.deep(x), self.bypass(x)], dim=1))


class C2f(nn.Module):
    """A chain of `depth` units, of half the output's width by default, with every result merged."""

    def __init__(
        self, inputs: int, outputs: int, unit: UnitFactory, depth: int = 1, width: int | None = None
    ) -> None:
        super().__init__()
        self.width = width or outputs // 2
        self.entry = conv_norm(inputs, 2 * self.width)
        self.units = nn.ModuleList(unit(self.width) for _ in range(depth))
        self.merge = conv_norm((2 + depth) * self.width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.entry(x)]
        # Without the copy, convolutions no longer recognise this slice as channels-last.
        x = parts[0][:, self.width :].contiguous(memory_format=torch.channels_last)
        for unit in self.units:
            x = unit(x)
            parts.append(x)
        return self.merge(torch.cat(parts, dim=1))


def max_pool_pyramid(x: Tensor) -> Tensor:
    """The map beside its max pools of 5, 9 and 13, which are one, two and three pools of 5."""
    pyramid = [x]
    for _ in range(3):
        pyramid.append(functional.max_pool2d(pyramid[-1], 5, stride=1, padding=2))
    return torch.cat(pyramid, dim=1)


class SPPF(nn.Module):
    """Spatial pyramid pooling."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.entry = conv_norm(channels, channels // 2)
        self.merge = conv_norm(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return self.merge(max_pool_pyramid(self.entry(x)))
