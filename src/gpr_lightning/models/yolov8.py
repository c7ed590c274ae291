"""The backbone and neck of YOLOv8 and SESM-YOLO."""

from functools import partial

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import (
    SPPF,
    Body,
    C2f,
    UnitFactory,
    down,
    join_upsampled,
    two_convs,
    two_convs_residual,
)
from gpr_lightning.models.ms_fpn import GSConv, MultiScaleBlock
from gpr_lightning.models.scsa import SCSA
from gpr_lightning.models.slim_block import SlimBlock
from gpr_lightning.settings.yolov8 import YoloV8Settings


class V8Layout(Body):
    """The wiring that YOLOv8 to YOLO11 share: standardised images to maps of stride 8, 16 and 32."""

    stem: nn.Sequential
    stage3: nn.Sequential
    stage4: nn.Sequential
    stage5: nn.Sequential
    top_down4: nn.Module
    top_down3: nn.Module
    shrink3: nn.Module
    bottom_up4: nn.Module
    shrink4: nn.Module
    bottom_up5: nn.Module

    def forward(self, images: Tensor) -> list[Tensor]:
        backbone3 = self.stage3(self.stem(images))
        backbone4 = self.stage4(backbone3)
        backbone5 = self.stage5(backbone4)

        middle4 = self.top_down4(join_upsampled(backbone5, backbone4))
        output3 = self.top_down3(join_upsampled(middle4, backbone3))
        output4 = self.bottom_up4(torch.cat([self.shrink3(output3), middle4], dim=1))
        output5 = self.bottom_up5(torch.cat([self.shrink4(output4), backbone5], dim=1))
        return [output3, output4, output5]


class YoloV8(V8Layout):
    """`base` is the width of the first layer: 16 for YOLOv8n and 32 for YOLOv8s."""

    def __init__(self, settings: YoloV8Settings, base: int = 16) -> None:
        super().__init__()
        p2, p3, p4, p5 = 2 * base, 4 * base, 8 * base, 16 * base
        self.widths = (p3, p4, p5)
        unit: UnitFactory = SlimBlock if settings.slim_block else two_convs_residual
        self.stem = nn.Sequential(down(settings.channels, base), down(base, p2), C2f(p2, p2, unit))
        self.stage3 = nn.Sequential(down(p2, p3), C2f(p3, p3, unit, depth=2))
        self.stage4 = nn.Sequential(down(p3, p4), C2f(p4, p4, unit, depth=2))
        self.stage5 = nn.Sequential(down(p4, p5), C2f(p5, p5, unit), SPPF(p5))

        unit = partial(MultiScaleBlock, local=settings.ms_local) if settings.ms_fpn else two_convs
        shrink = GSConv if settings.ms_fpn else down
        self.top_down4 = C2f(p5 + p4, p4, unit)
        self.top_down3 = C2f(p4 + p3, p3, unit)
        self.shrink3, self.bottom_up4 = shrink(p3, p3), C2f(p3 + p4, p4, unit)
        self.shrink4, self.bottom_up5 = shrink(p4, p4), C2f(p4 + p5, p5, unit)
        self.attention = SCSA(p3) if settings.scsa else nn.Identity()

    def forward(self, images: Tensor) -> list[Tensor]:
        finest, *others = super().forward(images)
        return [self.attention(finest), *others]
