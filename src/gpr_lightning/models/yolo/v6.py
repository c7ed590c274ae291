"""YOLOv6n (Li et al., 2022), in the form with plain convolutions whose size the SESM-YOLO paper gives."""

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import SPPF, Body, conv_norm, down


def _run(inputs: int, width: int, depth: int) -> nn.Sequential:
    """Plain convolutions, which start near the identity: forty random ones in a row hardly learn."""
    run = nn.Sequential(*(conv_norm(width if layer else inputs, width, 3) for layer in range(depth)))
    for layer in run.modules():
        if isinstance(layer, nn.Conv2d) and layer.in_channels == width:
            layer.weight.data += 2 * nn.init.dirac_(torch.empty_like(layer.weight))
    return run


class YoloV6(Body):
    widths = (32, 64, 128)

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(down(channels, 16), down(16, 32), _run(32, 32, 2))
        self.stage3 = nn.Sequential(down(32, 64), _run(64, 64, 4))
        self.stage4 = nn.Sequential(down(64, 128), _run(128, 128, 6))
        self.stage5 = nn.Sequential(down(128, 256), _run(256, 256, 2), SPPF(256), conv_norm(256, 64))

        self.enlarge5 = nn.ConvTranspose2d(64, 64, 2, stride=2)
        self.top_down4 = nn.Sequential(_run(64 + 128, 64, 4), conv_norm(64, 32))
        self.enlarge4 = nn.ConvTranspose2d(32, 32, 2, stride=2)
        self.top_down3 = _run(32 + 64, 32, 4)
        self.shrink3, self.bottom_up4 = down(32, 32), _run(32 + 32, 64, 4)
        self.shrink4, self.bottom_up5 = down(64, 64), _run(64 + 64, 128, 4)

    def forward(self, images: Tensor) -> list[Tensor]:
        backbone3 = self.stage3(self.stem(images))
        backbone4 = self.stage4(backbone3)
        middle5 = self.stage5(backbone4)
        middle4 = self.top_down4(torch.cat([self.enlarge5(middle5), backbone4], dim=1))
        output3 = self.top_down3(torch.cat([self.enlarge4(middle4), backbone3], dim=1))
        output4 = self.bottom_up4(torch.cat([self.shrink3(output3), middle4], dim=1))
        return [output3, output4, self.bottom_up5(torch.cat([self.shrink4(output4), middle5], dim=1))]
