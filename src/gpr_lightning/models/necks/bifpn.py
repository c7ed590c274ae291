"""BiFPN (Tan et al., 2020): levels merge by learned weighted sums."""

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import Body, conv_norm, down
from gpr_lightning.models.necks.common import BackboneMaps, block, enlarge

WIDTH = 64


class WeightedMerge(nn.Module):
    def __init__(self, inputs: int, outputs: int = WIDTH) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.ones(inputs))
        self.block = block(WIDTH, outputs)

    def forward(self, *maps: Tensor) -> Tensor:
        shares = self.shares.relu()
        shares = shares / (shares.sum() + 1e-4)
        return self.block(sum(shares[index] * x for index, x in enumerate(maps)))


class BiFPN(Body):
    widths = (64, 128, 256)

    def __init__(self) -> None:
        super().__init__()
        self.lateral3, self.lateral4, self.lateral5 = (conv_norm(width, WIDTH) for width in self.widths)
        self.top_down4, self.top_down3 = WeightedMerge(2), WeightedMerge(2)
        self.shrink2, self.bottom_up3 = down(32, WIDTH), WeightedMerge(3)
        self.shrink3, self.bottom_up4 = down(64, WIDTH), WeightedMerge(3, 128)
        self.shrink4, self.bottom_up5 = down(128, WIDTH), WeightedMerge(2, 256)

    def forward(self, maps: BackboneMaps) -> list[Tensor]:
        lateral3, lateral4 = self.lateral3(maps.level3), self.lateral4(maps.level4)
        lateral5 = self.lateral5(maps.level5)
        middle4 = self.top_down4(enlarge(lateral5), lateral4)
        middle3 = self.top_down3(enlarge(middle4), lateral3)
        output3 = self.bottom_up3(self.shrink2(maps.entry2), lateral3, middle3)
        output4 = self.bottom_up4(self.shrink3(output3), lateral4, middle4)
        return [output3, output4, self.bottom_up5(self.shrink4(output4), lateral5)]
