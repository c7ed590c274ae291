"""The backbone and neck of YOLOv8 and SESM-YOLO."""

import torch
from torch import Tensor, nn

from gpr_lightning.models import yolov8_parts
from gpr_lightning.models.blocks import SPPF, Body, C2f, down, join_upsampled
from gpr_lightning.models.ms_fpn import GSConv
from gpr_lightning.models.necks.common import BackboneMaps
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
        unit = yolov8_parts.backbone_unit(settings)
        self.stem = nn.Sequential(down(settings.channels, base), down(base, p2), C2f(p2, p2, unit))
        self.stage3 = nn.Sequential(down(p2, p3), C2f(p3, p3, unit, depth=2))
        self.stage4 = nn.Sequential(down(p3, p4), C2f(p4, p4, unit, depth=2))
        self.stage5 = nn.Sequential(down(p4, p5), C2f(p5, p5, unit), SPPF(p5))

        self.neck = None if settings.neck == "pan" else yolov8_parts.other_neck(settings.neck)
        if self.neck is None:
            self.widths = (p3, p4, p5)
            unit, shrink = yolov8_parts.neck_unit(settings), GSConv if settings.ms_fpn else down
            self.top_down4 = C2f(p5 + p4, p4, unit)
            self.top_down3 = C2f(p4 + p3, p3, unit)
            self.shrink3, self.bottom_up4 = shrink(p3, p3), C2f(p3 + p4, p4, unit)
            self.shrink4, self.bottom_up5 = shrink(p4, p4), C2f(p4 + p5, p5, unit)
        else:
            self.widths = self.neck.widths
        self.attention, self.attention4, self.attention5 = (
            yolov8_parts.attention(settings, level, width)
            for level, width in zip(("p3", "p4", "p5"), self.widths, strict=True)
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        p3, p4, p5 = super().forward(images) if self.neck is None else self.neck(self._backbone(images))
        return [self.attention(p3), self.attention4(p4), self.attention5(p5)]

    def _backbone(self, images: Tensor) -> BackboneMaps:
        entry2 = self.stem[1](self.stem[0](images))
        level2 = self.stem[2](entry2)
        level3 = self.stage3(level2)
        level4 = self.stage4(level3)
        unpooled5 = self.stage5[1](self.stage5[0](level4))
        return BackboneMaps(entry2, level2, level3, level4, unpooled5, self.stage5[2](unpooled5))
