"""YOLOv8's head: every cell predicts a distribution over its distance to each side of the box."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import conv_norm, depthwise_norm
from gpr_lightning.models.grid import Grid, flatten_levels
from gpr_lightning.models.interface import Head

DISTANCE_BINS = 16
BOX_OUTPUTS = 4 * DISTANCE_BINS


class Bins(NamedTuple):
    """The distance in cells that a bin's number stands for, and the reverse."""

    distance: Callable[[Tensor], Tensor]
    number: Callable[[Tensor], Tensor]


EVEN_BINS = Bins(lambda number: number, lambda distance: distance)
# Steps of 0.4 cells at first, and a reach of 48.
WIDENING_BINS = Bins(
    lambda number: ((0.28 * number).exp() - (-0.28 * number).exp()) / 1.4,  # ONNX's tracer lacks sinh
    lambda distance: (0.7 * distance).asinh() / 0.28,
)


def _separable(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(depthwise_norm(inputs, 3), conv_norm(inputs, outputs))


def _branch(inputs: int, width: int, outputs: int, bias: float, *, light: bool = False) -> nn.Module:
    predictor = nn.Conv2d(width, outputs, 1)
    assert predictor.bias is not None
    nn.init.constant_(predictor.bias, bias)
    if light:
        return nn.Sequential(_separable(inputs, width), _separable(width, width), predictor)
    return nn.Sequential(conv_norm(inputs, width, 3), conv_norm(width, width, 3), predictor)


class AnchorFreeHead(Head):
    """Maps to raw predictions of shape (batch, cells, 64 + classes).

    A `light` head, as in YOLOv10 and YOLO11, classifies with separable convolutions.
    """

    def __init__(
        self, widths: Sequence[int], strides: Sequence[int], classes: int, *, light: bool = False
    ) -> None:
        super().__init__()
        box_width = max(BOX_OUTPUTS, widths[0] // 4)
        class_width = max(widths[0], min(classes, 100))
        self.box_branches = nn.ModuleList(
            _branch(width, box_width, BOX_OUTPUTS, bias=1.0) for width in widths
        )
        self.class_branches = nn.ModuleList(
            # Start from about five objects in a 640 × 640 image.
            _branch(
                width, class_width, classes, bias=math.log(5 / classes / (640 / stride) ** 2), light=light
            )
            for width, stride in zip(widths, strides, strict=True)
        )

    def favour_small_boxes(self) -> None:
        """Start from boxes of about three cells instead of fifteen.

        Alignment goes with the sixth power of the overlap, so a thin object gets next to no target until
        some predicted box is near its size.
        """
        for branch in self.box_branches:
            assert isinstance(branch, nn.Sequential)
            branch[-1].get_parameter("bias").detach().copy_(-0.5 * torch.arange(DISTANCE_BINS).repeat(4))

    def forward(self, maps: list[Tensor]) -> Tensor:
        outputs = [
            flatten_levels([branch(level) for branch, level in zip(branches, maps, strict=True)])
            for branches in (self.box_branches, self.class_branches)
        ]
        return torch.cat(outputs, dim=-1)

    def decode(self, raw: Tensor, grid: Grid) -> tuple[Tensor, Tensor]:
        """Boxes (batch, cells, 4) in pixels and their scores (batch, cells, classes)."""
        side_logits, class_logits = split_prediction(raw)
        return expected_boxes(side_logits.softmax(dim=-1), grid), class_logits.sigmoid()


def split_prediction(raw: Tensor) -> tuple[Tensor, Tensor]:
    """Logits of the left, top, right and bottom distances (..., 4, 16), and of the classes."""
    sides, classes = raw.split([BOX_OUTPUTS, raw.shape[-1] - BOX_OUTPUTS], dim=-1)
    return sides.unflatten(-1, (4, DISTANCE_BINS)), classes


def expected_boxes(probabilities: Tensor, grid: Grid, bins: Bins = EVEN_BINS) -> Tensor:
    cells = bins.distance(torch.arange(DISTANCE_BINS, dtype=probabilities.dtype, device=probabilities.device))
    before, after = ((probabilities @ cells[:, None])[..., 0] * grid.strides).chunk(2, dim=-1)
    return torch.cat([grid.centres - before, grid.centres + after], dim=-1)
