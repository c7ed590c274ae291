"""Whole detectors behind one interface: pixels to raw predictions, and those to boxes or to a loss."""

import copy
from abc import ABC, abstractmethod
from typing import Self

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import Foldable
from gpr_lightning.models.grid import Grid, make_grid
from gpr_lightning.models.targets import Targets
from gpr_lightning.settings.framing import SIDE_STEP
from gpr_lightning.settings.model import NetworkSpec


class Head(nn.Module, ABC):
    """One map per level, finest first, to raw float32 predictions."""

    @abstractmethod
    def decode(self, raw: Tensor, grid: Grid) -> tuple[Tensor, Tensor]:
        """Boxes (batch, n, 4) in pixels and their scores (batch, n, classes)."""

    def arithmetic(self, maps: list[Tensor]) -> None:
        """Do a prediction's multiplications without reading any value, so that they can be counted."""
        self(maps)


class Network(nn.Module, ABC):
    """`pixels` are (batch, 1, height, width) uint8, with sides that are multiples of `side_step`."""

    body: nn.Module  # standardised images to one map for each of `strides`
    head: Head
    nms_free = False  # True where training teaches one prediction per object
    exportable = True  # False where shapes depend on the image
    draws_at_random = False  # whether a training step uses random numbers

    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__()
        self.spec = spec
        self.strides = spec.model.strides
        self.side_step = min(max(self.strides), SIDE_STEP)

    def prior(self, pixels: Tensor) -> Tensor | None:
        """The OEM's mask, if this network has one. It is separate because Canny cannot be compiled."""
        return None

    def maps(self, pixels: Tensor, mask: Tensor | None) -> list[Tensor]:
        return self.body(self._standardise(pixels))

    def forward(self, pixels: Tensor, mask: Tensor | None) -> Tensor:
        """Raw float32 predictions, given the `prior` of the same pixels."""
        return self.head(self.maps(pixels, mask))

    @abstractmethod
    def losses(self, pixels: Tensor, mask: Tensor | None, targets: Targets) -> dict[str, Tensor]:
        """Named float32 terms whose sum is the loss."""

    def grid(self, pixels: Tensor) -> Grid:
        return make_grid(pixels.shape[2], pixels.shape[3], self.strides, pixels.device)

    def candidates(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Boxes (batch, n, 4) in pixels and class scores (batch, n, classes), before any suppression."""
        return self.head.decode(self(pixels, self.prior(pixels)), self.grid(pixels))

    def folded(self) -> Self:
        """A faster copy for prediction, with batch norms merged into the convolutions before them."""
        network = copy.deepcopy(self).eval().requires_grad_(False)
        for module in list(network.modules()):
            if isinstance(module, Foldable):
                module.fold()
        return network

    def _standardise(self, pixels: Tensor) -> Tensor:
        images = (pixels.float() - self.spec.pixel_mean) / self.spec.pixel_std
        # A one-channel image has ambiguous strides, so spell out the channels-last layout.
        return images.permute(0, 2, 3, 1).repeat(1, 1, 1, self.spec.model.channels).permute(0, 3, 1, 2)


class DenseNetwork(Network):
    """A network that predicts in every cell, and meets the targets only afterwards."""

    @abstractmethod
    def loss(self, raw: Tensor, targets: Targets, grid: Grid) -> dict[str, Tensor]: ...

    def losses(self, pixels: Tensor, mask: Tensor | None, targets: Targets) -> dict[str, Tensor]:
        return self.losses_on_grid(pixels, mask, targets, self.grid(pixels))

    def losses_on_grid(
        self, pixels: Tensor, mask: Tensor | None, targets: Targets, grid: Grid
    ) -> dict[str, Tensor]:
        """No shape in here depends on a value, so it compiles to one graph."""
        raw = self(pixels, mask)
        with torch.autocast(pixels.device.type, enabled=False):
            return self.loss(raw, targets, grid)
