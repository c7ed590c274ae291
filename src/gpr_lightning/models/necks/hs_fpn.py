"""HS-FPN (Chen et al., 2024): the coarsest level chooses which channels of the finer ones pass."""

from torch import Tensor, nn

from gpr_lightning.models.blocks import Body
from gpr_lightning.models.necks.common import BackboneMaps, block

BACKBONE_WIDTHS = (64, 128, 256)


class ChannelGate(nn.Module):
    """A factor between 0 and 1 for each channel, from its mean and its maximum."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(channels, channels // 4, 1, bias=False),
            nn.ReLU(),
            nn.Conv2d(channels // 4, channels, 1, bias=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        mean, maximum = x.mean(dim=(2, 3), keepdim=True), x.amax(dim=(2, 3), keepdim=True)
        return (self.layers(mean) + self.layers(maximum)).sigmoid()


class _Lateral(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.gate, self.conv = ChannelGate(inputs), nn.Conv2d(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(x * self.gate(x))


class HSFPN(Body):
    def __init__(self, width: int = 64, finest_width: int = 64) -> None:
        super().__init__()
        self.widths = (finest_width, 64, 64)
        self.lateral3, self.lateral4, self.lateral5 = (_Lateral(inputs, width) for inputs in BACKBONE_WIDTHS)
        self.enlarge5, self.enlarge4 = (
            nn.ConvTranspose2d(width, width, 3, stride=2, padding=1, output_padding=1) for _ in range(2)
        )
        self.gate4, self.gate3 = ChannelGate(width), ChannelGate(width)
        self.output3, self.output4, self.output5 = (block(width, outputs) for outputs in self.widths)

    def forward(self, maps: BackboneMaps) -> list[Tensor]:
        top5 = self.lateral5(maps.level5)
        top4 = self.enlarge5(top5)
        top3 = self.enlarge4(top4)
        return [
            self.output3(self.lateral3(maps.level3) * self.gate3(top3) + top3),
            self.output4(self.lateral4(maps.level4) * self.gate4(top4) + top4),
            self.output5(top5),
        ]
