"""YOLOv9s (Wang et al., 2024), without its auxiliary branch."""

from torch import nn

from gpr_lightning.models.blocks import C3, SPPF, C2f, Residual, conv_norm, down
from gpr_lightning.models.reparameterised import rep_conv
from gpr_lightning.models.yolov8 import V8Layout


def _rep_unit(width: int) -> nn.Module:
    return Residual(rep_conv(width, width), conv_norm(width, width, 3))


def _link(width: int) -> nn.Module:
    return nn.Sequential(C3(width, width, _rep_unit, depth=3), conv_norm(width, width, 3))


def _gelan(inputs: int, outputs: int) -> nn.Module:
    return C2f(inputs, outputs, _link, depth=2)


def _average_down(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.AvgPool2d(2, stride=1), down(inputs, outputs))


class YoloV9(V8Layout):
    widths = (128, 192, 256)

    def __init__(self, channels: int) -> None:
        super().__init__()
        first_block = C2f(64, 64, lambda width: conv_norm(width, width, 3), depth=2)
        self.stem = nn.Sequential(down(channels, 32), down(32, 64), first_block)
        self.stage3 = nn.Sequential(_average_down(64, 128), _gelan(128, 128))
        self.stage4 = nn.Sequential(_average_down(128, 192), _gelan(192, 192))
        self.stage5 = nn.Sequential(_average_down(192, 256), _gelan(256, 256), SPPF(256))

        self.top_down4 = _gelan(256 + 192, 192)
        self.top_down3 = _gelan(192 + 128, 128)
        self.shrink3, self.bottom_up4 = _average_down(128, 96), _gelan(96 + 192, 192)
        self.shrink4, self.bottom_up5 = _average_down(192, 128), _gelan(128 + 256, 256)
