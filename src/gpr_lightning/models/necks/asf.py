"""The neck of ASF-YOLO (Kang et al., 2024): three scales meet at each level."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.blocks import Body, batch_norm, conv_norm, down
from gpr_lightning.models.necks.common import BackboneMaps, block, enlarge


def _three_scales(fine: Tensor, middle: Tensor, coarse: Tensor) -> Tensor:
    pooled = functional.max_pool2d(fine, 2) + functional.avg_pool2d(fine, 2)
    return torch.cat([pooled, middle, enlarge(coarse)], dim=1)


class ScaleSequence(nn.Module):
    """The strongest response of one shared filter to three levels, at stride 8."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow4, self.narrow5 = conv_norm(128, 64), conv_norm(256, 64)
        self.shared = nn.Sequential(nn.Conv2d(64, 64, 1), batch_norm(64), nn.LeakyReLU(0.1))

    def forward(self, maps: BackboneMaps) -> Tensor:
        levels = [maps.level3, enlarge(self.narrow4(maps.level4)), enlarge(self.narrow5(maps.unpooled5), 4.0)]
        # One above the other, so that the batch norm's statistics cover all three.
        return self.shared(torch.cat(levels, dim=2)).unflatten(2, (3, -1)).amax(dim=2)


class ASF(Body):
    widths = (64, 128, 256)

    def __init__(self) -> None:
        super().__init__()
        self.narrow5, self.widen3, self.widen2 = conv_norm(256, 128), conv_norm(64, 128), conv_norm(32, 64)
        self.top_down4 = nn.Sequential(block(3 * 128, 128), conv_norm(128, 64))
        self.top_down3 = block(3 * 64, 64)
        self.shrink3, self.bottom_up4 = down(64, 64), block(128, 128)
        self.shrink4, self.bottom_up5 = down(128, 128), block(256, 256)
        self.scale_sequence = ScaleSequence()

    def forward(self, maps: BackboneMaps) -> list[Tensor]:
        middle5 = self.narrow5(maps.level5)
        middle4 = self.top_down4(_three_scales(self.widen3(maps.level3), maps.level4, middle5))
        middle3 = self.top_down3(_three_scales(self.widen2(maps.level2), maps.level3, middle4))
        output4 = self.bottom_up4(torch.cat([self.shrink3(middle3), middle4], dim=1))
        output5 = self.bottom_up5(torch.cat([self.shrink4(output4), middle5], dim=1))
        return [middle3 + self.scale_sequence(maps), output4, output5]
