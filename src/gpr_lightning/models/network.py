"""Whole detectors behind one interface: pixels to raw predictions, and those to boxes or to a loss."""

import copy
from abc import ABC, abstractmethod
from typing import Self

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from gpr_lightning.models.anchor_free_head import AnchorFreeHead
from gpr_lightning.models.anchor_free_loss import anchor_free_loss
from gpr_lightning.models.anchor_head import AnchorHead
from gpr_lightning.models.anchor_loss import anchor_loss
from gpr_lightning.models.anchors import DEFAULT_ANCHORS
from gpr_lightning.models.blocks import Normalised
from gpr_lightning.models.grid import Grid, make_grid
from gpr_lightning.models.oem import edge_mask
from gpr_lightning.models.targets import Targets
from gpr_lightning.models.yolov5 import YoloV5
from gpr_lightning.models.yolov8 import YoloV8
from gpr_lightning.settings.model import NetworkSpec, YoloV5Settings, YoloV8Settings, strides


class Network(nn.Module, ABC):
    """`pixels` are (batch, 1, height, width) uint8, with sides that are multiples of the largest stride."""

    head: AnchorHead | AnchorFreeHead

    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__()
        self.spec = spec
        self.strides = strides(spec.model)

    def prior(self, pixels: Tensor) -> Tensor | None:
        """The OEM's mask, if this network has one. It is separate because Canny cannot be compiled."""
        return None

    @abstractmethod
    def forward(self, pixels: Tensor, mask: Tensor | None) -> Tensor:
        """Raw float32 predictions, given the `prior` of the same pixels."""

    @abstractmethod
    def loss(self, raw: Tensor, targets: Targets, grid: Grid) -> dict[str, Tensor]:
        """Named terms whose sum is the loss. Call it outside autocast."""

    def grid(self, pixels: Tensor) -> Grid:
        return make_grid(pixels.shape[2], pixels.shape[3], self.strides, pixels.device)

    def candidates(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Boxes (batch, n, 4) in pixels and class scores (batch, n, classes), before any suppression."""
        return self.head.decode(self(pixels, self.prior(pixels)), self.grid(pixels))

    def folded(self) -> Self:
        """A faster copy for prediction, with every batch norm merged into its convolution."""
        network = copy.deepcopy(self).eval().requires_grad_(False)
        for module in list(network.modules()):
            if isinstance(module, Normalised):
                module.fold()
        return network

    def _standardise(self, pixels: Tensor) -> Tensor:
        images = (pixels.float() - self.spec.pixel_mean) / self.spec.pixel_std
        # A one-channel image has ambiguous strides, so spell out the channels-last layout.
        return images.permute(0, 2, 3, 1).repeat(1, 1, 1, self.spec.model.channels).permute(0, 3, 1, 2)


class AnchorNetwork(Network):
    """YOLOv5s and OEM-HWNet."""

    head: AnchorHead

    def __init__(self, spec: NetworkSpec, settings: YoloV5Settings) -> None:
        super().__init__(spec)
        self.uses_oem = settings.oem
        self.body = YoloV5(settings)
        anchors = spec.anchors or DEFAULT_ANCHORS[len(self.strides)]
        self.head = AnchorHead(self.body.widths, self.strides, spec.classes, anchors)

    def prior(self, pixels: Tensor) -> Tensor | None:
        return edge_mask(pixels) if self.uses_oem else None

    def forward(self, pixels: Tensor, mask: Tensor | None) -> Tensor:
        return self.head(self.body(self._standardise(pixels), mask))

    def loss(self, raw: Tensor, targets: Targets, grid: Grid) -> dict[str, Tensor]:
        return anchor_loss(raw, targets, self.head.anchors, grid)


class AnchorFreeNetwork(Network):
    """YOLOv8n and SESM-YOLO."""

    def __init__(self, spec: NetworkSpec, settings: YoloV8Settings) -> None:
        super().__init__(spec)
        self.uses_mpdiou = settings.mpdiou
        self.body = YoloV8(settings)
        self.head = AnchorFreeHead(self.body.widths, self.strides, spec.classes)

    def forward(self, pixels: Tensor, mask: Tensor | None) -> Tensor:
        return self.head(self.body(self._standardise(pixels)))

    def loss(self, raw: Tensor, targets: Targets, grid: Grid) -> dict[str, Tensor]:
        return anchor_free_loss(raw, targets, grid, mpdiou=self.uses_mpdiou)


def build_network(spec: NetworkSpec) -> Network:
    model = spec.model
    network = AnchorNetwork(spec, model) if model.family == "yolov5" else AnchorFreeNetwork(spec, model)
    return network.to(memory_format=torch.channels_last)


def count_parameters(network: Network) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def count_gflops(spec: NetworkSpec, height: int = 640, width: int = 640) -> float:
    """Twice the multiply-accumulates of the convolutions for one image, in billions, as the papers count."""
    with torch.device("meta"):
        network = build_network(spec).eval()
        with FlopCounterMode(display=False) as counter:
            network(torch.empty(1, 1, height, width, dtype=torch.uint8), None)
    return counter.get_flop_counts()["Global"][torch.ops.aten.convolution] / 1e9
