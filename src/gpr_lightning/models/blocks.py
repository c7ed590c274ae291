"""Convolution blocks that the YOLO families share. All maps are (batch, channels, height, width)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from gpr_lightning.models.depthwise import Depthwise

# Builds a module that keeps the given number of channels.
UnitFactory = Callable[[int], nn.Module]


class Normalised(nn.Module):
    """A convolution, batch norm and, if `activate` is on, SiLU."""

    def __init__(self, conv: nn.Conv2d, *, activate: bool) -> None:
        super().__init__()
        self.conv = conv
        self.norm: nn.Module = nn.BatchNorm2d(conv.out_channels, eps=1e-3, momentum=0.03)
        self.activate = activate

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(self.conv(x))
        return functional.silu(x) if self.activate else x

    def fold(self) -> None:
        """Merge the batch norm into the convolution. The block can no longer be trained."""
        if isinstance(self.norm, nn.modules.batchnorm._BatchNorm):
            self.conv = fuse_conv_bn_eval(self.conv, self.norm)
            self.norm = nn.Identity()


def conv_norm(
    inputs: int, outputs: int, kernel: int = 1, *, stride: int = 1, activate: bool = True
) -> Normalised:
    return Normalised(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False), activate=activate
    )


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
    """A chain of `depth` half-width units, with every intermediate result merged into the output."""

    def __init__(self, inputs: int, outputs: int, unit: UnitFactory, depth: int = 1) -> None:
        super().__init__()
        self.width = outputs // 2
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


class SPPF(nn.Module):
    """Spatial pyramid pooling by three successive 5 × 5 max pools."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.entry = conv_norm(channels, channels // 2)
        self.merge = conv_norm(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        pyramid = [self.entry(x)]
        for _ in range(3):
            pyramid.append(functional.max_pool2d(pyramid[-1], 5, stride=1, padding=2))
        return self.merge(torch.cat(pyramid, dim=1))
