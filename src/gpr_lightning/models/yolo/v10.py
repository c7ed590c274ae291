"""YOLOv10n (Wang et al., 2024), whose second head learns one box per object and so needs no NMS."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.anchor_free_head import AnchorFreeHead
from gpr_lightning.models.anchor_free_loss import anchor_free_loss
from gpr_lightning.models.attention.psa import PSA
from gpr_lightning.models.blocks import (
    SPPF,
    C2f,
    Normalised,
    Residual,
    conv_norm,
    depthwise_norm,
    down,
    two_convs,
    two_convs_residual,
)
from gpr_lightning.models.interface import Network
from gpr_lightning.models.reparameterised import SummedBranches
from gpr_lightning.models.targets import Targets
from gpr_lightning.models.yolov8 import V8Layout
from gpr_lightning.settings.model import NetworkSpec


def _separable_down(inputs: int, outputs: int) -> nn.Module:
    strided = nn.Conv2d(outputs, outputs, 3, stride=2, padding=1, groups=outputs, bias=False)
    return nn.Sequential(conv_norm(inputs, outputs), Normalised(strided, activate=False))


def _inverted_unit(width: int) -> nn.Module:
    filters = (depthwise_norm(2 * width, kernel, activate=False) for kernel in (7, 3))
    return Residual(
        depthwise_norm(width, 3),
        conv_norm(width, 2 * width),
        SummedBranches(*filters, activation=functional.silu),
        conv_norm(2 * width, width),
        depthwise_norm(width, 3),
    )


class YoloV10(V8Layout):
    widths = (64, 128, 256)

    def __init__(self, channels: int) -> None:
        super().__init__()
        unit = two_convs_residual
        self.stem = nn.Sequential(down(channels, 16), down(16, 32), C2f(32, 32, unit))
        self.stage3 = nn.Sequential(down(32, 64), C2f(64, 64, unit, depth=2))
        self.stage4 = nn.Sequential(_separable_down(64, 128), C2f(128, 128, unit, depth=2))
        self.stage5 = nn.Sequential(_separable_down(128, 256), C2f(256, 256, unit), SPPF(256), PSA(256))

        self.top_down4 = C2f(256 + 128, 128, two_convs)
        self.top_down3 = C2f(128 + 64, 64, two_convs)
        self.shrink3, self.bottom_up4 = down(64, 64), C2f(64 + 128, 128, two_convs)
        self.shrink4, self.bottom_up5 = _separable_down(128, 128), C2f(128 + 256, 256, _inverted_unit)


class YoloV10Network(Network):
    """`head` is the one-to-one head. Only `one_to_many` trains the body, and prediction never runs it."""

    nms_free = True

    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__(spec)
        self.body = YoloV10(spec.model.channels)
        self.one_to_many = AnchorFreeHead(YoloV10.widths, self.strides, spec.classes, light=True)
        # Starting alike makes both heads prefer the same cell.
        self.head = copy.deepcopy(self.one_to_many)

    def losses(self, pixels: Tensor, mask: Tensor | None, targets: Targets) -> dict[str, Tensor]:
        maps, grid = self.maps(pixels, mask), self.grid(pixels)
        many, one = self.one_to_many(maps), self.head([level.detach() for level in maps])
        with torch.autocast(pixels.device.type, enabled=False):
            terms = anchor_free_loss(many, targets, grid, mpdiou=False)
            single = anchor_free_loss(one, targets, grid, mpdiou=False, positives=1)
        return terms | {f"one_to_one_{name}": term for name, term in single.items()}
