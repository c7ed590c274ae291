"""GPR-Net: a few plain convolutions, which a CPU runs near its limit, and one level of detection.

Scans are scaled to suit their boxes, so one stride serves, and bins that widen let it reach long defects.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.anchor_free_head import (
    BOX_OUTPUTS,
    DISTANCE_BINS,
    WIDENING_BINS,
    expected_boxes,
    split_prediction,
)
from gpr_lightning.models.anchor_free_loss import anchor_free_loss
from gpr_lightning.models.blocks import Body, Normalised, conv_norm, down, with_activation
from gpr_lightning.models.grid import Grid, flatten_levels
from gpr_lightning.models.interface import DenseNetwork, Head
from gpr_lightning.models.targets import Targets
from gpr_lightning.settings.gpr_net import GprNetSettings
from gpr_lightning.settings.model import NetworkSpec

WIDTHS = (24, 48, 64, 96)  # at strides 4, 8, 16 and 32
CLASS_GAIN = 4.0  # on YOLOv8's own


class ResidualUnit(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = conv_norm(width, width, 3), conv_norm(width, width, 3, activate=False)
        nn.init.constant_(self.second.norm.get_parameter("weight"), 0.2)  # near the identity

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(x + self.second(self.first(x)))


class GprNetBody(Body):
    """Standardised images to one map of stride 8, to which the coarser stages add their context."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        width2, width3, width4, width5 = WIDTHS
        self.widths = (width3,)
        self.stem = Normalised(nn.Conv2d(channels, width2, 8, stride=4, padding=2, bias=False), activate=True)
        self.stage3, self.stage4, self.stage5 = (
            nn.Sequential(down(inputs, width), ResidualUnit(width)) for inputs, width in pairwise(WIDTHS)
        )
        self.top_down5 = conv_norm(width5, width4)
        self.top_down4 = nn.Sequential(conv_norm(width4, width4, 3), conv_norm(width4, width3))
        self.top_down3 = nn.Sequential(conv_norm(width3, width3, 3), conv_norm(width3, width3, 3))

    def forward(self, images: Tensor) -> list[Tensor]:
        level3 = self.stage3(self.stem(images))
        level4 = self.stage4(level3)
        context = self.top_down5(self.stage5(level4))
        context = self.top_down4(level4 + functional.interpolate(context, scale_factor=2.0))
        return [self.top_down3(level3 + functional.interpolate(context, scale_factor=2.0))]


class GprNetHead(Head):
    """To (batch, cells, 64 + classes). A second map is the mirror image's, and the two are averaged."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.predictor = nn.Conv2d(width, BOX_OUTPUTS + classes, 1)
        # Start from small boxes and few objects.
        bias = torch.cat([-0.4 * torch.arange(DISTANCE_BINS).repeat(4), torch.full((classes,), -4.5)])
        self.predictor.get_parameter("bias").detach().copy_(bias)
        self.predictor.weight.detach().mul_(0.1)

    def forward(self, maps: list[Tensor]) -> Tensor:
        raw, *mirrored = (flatten_levels([self.predictor(level)]) for level in maps)
        if not mirrored:
            return raw
        sides = [DISTANCE_BINS] * 4
        left, top, right, bottom, classes = mirrored[0].split([*sides, raw.shape[-1] - BOX_OUTPUTS], dim=-1)
        return (raw + torch.cat([right, top, left, bottom, classes], dim=-1)) / 2

    def decode(self, raw: Tensor, grid: Grid) -> tuple[Tensor, Tensor]:
        side_logits, class_logits = split_prediction(raw)
        return expected_boxes(side_logits.softmax(dim=-1), grid, WIDENING_BINS), class_logits.sigmoid()


class GprNet(DenseNetwork):
    def __init__(self, spec: NetworkSpec, settings: GprNetSettings) -> None:
        super().__init__(spec)
        self.side_step, self.mirror = 32, settings.mirror
        self.body = body = with_activation(GprNetBody(settings.channels), functional.relu)
        self.head = GprNetHead(body.widths[0], spec.classes)

    def maps(self, pixels: Tensor, mask: Tensor | None) -> list[Tensor]:
        maps = super().maps(pixels, mask)
        if self.mirror and not self.training:
            maps.append(super().maps(pixels.flip(3), mask)[0].flip(3))
        return maps

    def loss(self, raw: Tensor, targets: Targets, grid: Grid) -> dict[str, Tensor]:
        terms = anchor_free_loss(raw, targets, grid, mpdiou=False, bins=WIDENING_BINS)
        return terms | {"class": CLASS_GAIN * terms["class"]}
