"""The backbone and neck of YOLOv8n and SESM-YOLO."""

from functools import partial

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import SPPF, C2f, Residual, UnitFactory, conv_norm, down, join_upsampled
from gpr_lightning.models.ms_fpn import GSConv, MultiScaleBlock
from gpr_lightning.models.scsa import SCSA
from gpr_lightning.models.slim_block import SlimBlock
from gpr_lightning.settings.model import YoloV8Settings


def _plain_unit(width: int) -> nn.Sequential:
    return nn.Sequential(conv_norm(width, width, 3), conv_norm(width, width, 3))


def _residual_unit(width: int) -> nn.Module:
    return Residual(*_plain_unit(width))


class YoloV8(nn.Module):
    """Standardised images to maps of stride 8, 16 and 32, with `widths` channels."""

    widths = (64, 128, 256)

    def __init__(self, settings: YoloV8Settings) -> None:
        super().__init__()
        backbone_unit: UnitFactory = SlimBlock if settings.slim_block else _residual_unit
        neck_unit: UnitFactory = (
            partial(MultiScaleBlock, local=settings.ms_local) if settings.ms_fpn else _plain_unit
        )
        shrink = GSConv if settings.ms_fpn else down

        self.stem = nn.Sequential(down(settings.channels, 16), down(16, 32), C2f(32, 32, backbone_unit))
        self.stage3 = nn.Sequential(down(32, 64), C2f(64, 64, backbone_unit, depth=2))
        self.stage4 = nn.Sequential(down(64, 128), C2f(128, 128, backbone_unit, depth=2))
        self.stage5 = nn.Sequential(down(128, 256), C2f(256, 256, backbone_unit), SPPF(256))

        self.top_down4 = C2f(256 + 128, 128, neck_unit)
        self.top_down3 = C2f(128 + 64, 64, neck_unit)
        self.shrink3 = shrink(64, 64)
        self.bottom_up4 = C2f(64 + 128, 128, neck_unit)
        self.shrink4 = shrink(128, 128)
        self.bottom_up5 = C2f(128 + 256, 256, neck_unit)
        self.attention = SCSA(64) if settings.scsa else nn.Identity()

    def forward(self, images: Tensor) -> list[Tensor]:
        backbone3 = self.stage3(self.stem(images))
        backbone4 = self.stage4(backbone3)
        backbone5 = self.stage5(backbone4)

        middle4 = self.top_down4(join_upsampled(backbone5, backbone4))
        output3 = self.top_down3(join_upsampled(middle4, backbone3))
        output4 = self.bottom_up4(torch.cat([self.shrink3(output3), middle4], dim=1))
        output5 = self.bottom_up5(torch.cat([self.shrink4(output4), backbone5], dim=1))
        return [self.attention(output3), output4, output5]
