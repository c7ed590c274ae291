"""YOLOv3 (Redmon and Farhadi, 2018): Darknet-53 and a top-down pyramid, here with SiLU."""

from torch import Tensor, nn

from gpr_lightning.models.blocks import Body, Residual, conv_norm, down, join_upsampled


def _pair(inputs: int, outputs: int) -> list[nn.Module]:
    return [conv_norm(inputs, outputs // 2), conv_norm(outputs // 2, outputs, 3)]


def _unit(width: int) -> nn.Module:
    """It starts as the identity, without which so deep a network learns slowly."""
    unit = Residual(*_pair(width, width))
    nn.init.zeros_(unit[-1].get_parameter("norm.weight"))
    return unit


def _stage(width: int, depth: int) -> nn.Module:
    return nn.Sequential(down(width // 2, width), *(_unit(width) for _ in range(depth)))


def _trunk(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(*_pair(inputs, width), *_pair(width, width), conv_norm(width, width // 2))


class YoloV3(Body):
    widths = (256, 512, 1024)

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv_norm(channels, 32, 3), _stage(64, 1), _stage(128, 2))
        self.stage3, self.stage4, self.stage5 = _stage(256, 8), _stage(512, 8), _stage(1024, 4)
        self.trunk5, self.narrow5 = _trunk(1024, 1024), conv_norm(512, 256)
        self.trunk4, self.narrow4 = _trunk(256 + 512, 512), conv_norm(256, 128)
        self.trunk3 = _trunk(128 + 256, 256)
        self.widen = nn.ModuleList(conv_norm(width // 2, width, 3) for width in self.widths)

    def forward(self, images: Tensor) -> list[Tensor]:
        backbone3 = self.stage3(self.stem(images))
        backbone4 = self.stage4(backbone3)
        trunk5 = self.trunk5(self.stage5(backbone4))
        trunk4 = self.trunk4(join_upsampled(self.narrow5(trunk5), backbone4))
        trunk3 = self.trunk3(join_upsampled(self.narrow4(trunk4), backbone3))
        return [widen(trunk) for widen, trunk in zip(self.widen, (trunk3, trunk4, trunk5), strict=True)]
