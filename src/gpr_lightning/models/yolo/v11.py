"""YOLO11. `base` is the width of the first layer: 16 for YOLO11n and 32 for YOLO11s."""

from torch import nn

from gpr_lightning.models.attention.psa import PSA
from gpr_lightning.models.blocks import C3, SPPF, C2f, Residual, conv_norm, down, two_convs_residual
from gpr_lightning.models.yolov8 import V8Layout


def _narrow_unit(width: int) -> nn.Module:
    return Residual(conv_norm(width, width // 2, 3), conv_norm(width // 2, width, 3))


def _nested_unit(width: int) -> nn.Module:
    return C3(width, width, two_convs_residual, depth=2)


class Yolo11(V8Layout):
    def __init__(self, channels: int, base: int) -> None:
        super().__init__()
        self.widths = p3, p4, p5 = 4 * base, 8 * base, 16 * base
        self.stem = nn.Sequential(
            down(channels, base), down(base, 2 * base), C2f(2 * base, p3, _narrow_unit, width=p3 // 4)
        )
        self.stage3 = nn.Sequential(down(p3, p3), C2f(p3, p4, _narrow_unit, width=p4 // 4))
        self.stage4 = nn.Sequential(down(p4, p4), C2f(p4, p4, _nested_unit))
        self.stage5 = nn.Sequential(down(p4, p5), C2f(p5, p5, _nested_unit), SPPF(p5), PSA(p5))

        self.top_down4 = C2f(p5 + p4, p4, _narrow_unit)
        self.top_down3 = C2f(p4 + p4, p3, _narrow_unit)
        self.shrink3, self.bottom_up4 = down(p3, p3), C2f(p3 + p4, p4, _narrow_unit)
        self.shrink4, self.bottom_up5 = down(p4, p4), C2f(p4 + p5, p5, _nested_unit)
