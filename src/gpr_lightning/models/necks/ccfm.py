"""CCFM, the convolutional part of RT-DETR's encoder (Zhao et al., 2024), 64 channels wide throughout."""

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import Body, conv_norm, down, join_upsampled
from gpr_lightning.models.necks.common import BackboneMaps, block


class CCFM(Body):
    widths = (64, 64, 64)

    def __init__(self) -> None:
        super().__init__()
        self.narrow5 = conv_norm(256, 64)
        self.lateral4 = conv_norm(128, 64, activate=False)
        self.top_down4 = nn.Sequential(block(128, 64), conv_norm(64, 64))
        self.lateral3, self.top_down3 = conv_norm(64, 64, activate=False), block(128, 64)
        self.shrink3, self.bottom_up4 = down(64, 64), block(128, 64)
        self.shrink4, self.bottom_up5 = down(64, 64), block(128, 64)

    def forward(self, maps: BackboneMaps) -> list[Tensor]:
        middle5 = self.narrow5(maps.level5)
        middle4 = self.top_down4(join_upsampled(middle5, self.lateral4(maps.level4)))
        output3 = self.top_down3(join_upsampled(middle4, self.lateral3(maps.level3)))
        output4 = self.bottom_up4(torch.cat([self.shrink3(output3), middle4], dim=1))
        return [output3, output4, self.bottom_up5(torch.cat([self.shrink4(output4), middle5], dim=1))]
