"""The neck of Gold-YOLO (Wang et al., 2023): all levels are gathered, then distributed, twice."""

from torch import Tensor, nn

from gpr_lightning.models.blocks import Body, conv_norm
from gpr_lightning.models.necks.common import BackboneMaps
from gpr_lightning.models.necks.gold_blocks import (
    FuseNeighbours,
    Inject,
    conv_relu,
    gather,
    rep_blocks,
    transformer_block,
)


class Gold(Body):
    widths = (64, 128, 256)

    def __init__(self) -> None:
        super().__init__()
        self.gather_low = nn.Sequential(conv_norm(480, 96), rep_blocks(96, 3), conv_norm(96, 128 + 64))
        self.narrow5, self.fuse4, self.top_down4 = conv_relu(256, 128), FuseNeighbours(128), Inject(128)
        self.narrow4, self.fuse3, self.top_down3 = conv_relu(128, 64), FuseNeighbours(64), Inject(64)
        self.gather_high = nn.Sequential(
            transformer_block(448), transformer_block(448), nn.Conv2d(448, 128 + 256, 1)
        )
        self.bottom_up4, self.bottom_up5 = Inject(128), Inject(256)

    def forward(self, maps: BackboneMaps) -> list[Tensor]:
        _, level2, level3, level4, _, level5 = maps
        low4, low3 = self.gather_low(gather([level2, level3, level4, level5], like=level4)).split(
            [128, 64], dim=1
        )
        narrowed5 = self.narrow5(level5)
        middle4 = self.top_down4(self.fuse4(level3, level4, narrowed5), low4)
        narrowed4 = self.narrow4(middle4)
        output3 = self.top_down3(self.fuse3(level2, level3, narrowed4), low3)

        high4, high5 = self.gather_high(gather([output3, middle4, level5], like=level5)).split(
            [128, 256], dim=1
        )
        output4 = self.bottom_up4(gather([output3, narrowed4], like=narrowed4), high4)
        output5 = self.bottom_up5(gather([output4, narrowed5], like=narrowed5), high5)
        return [output3, output4, output5]
