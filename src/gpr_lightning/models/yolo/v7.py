"""YOLOv7 and YOLOv7-tiny (Wang et al., 2023). Both train with YOLOv5's assignment, not a cost-based one."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.anchor_head import AnchorHead
from gpr_lightning.models.blocks import Body, conv_norm, down, join_upsampled, with_activation
from gpr_lightning.models.grid import Grid
from gpr_lightning.models.reparameterised import rep_conv
from gpr_lightning.models.targets import Targets
from gpr_lightning.models.yolo.v7_blocks import (
    backbone_block,
    neck_block,
    pool_and_down,
    pyramid_block,
    tiny_block,
)
from gpr_lightning.models.yolo_networks import AnchorNetwork
from gpr_lightning.settings.model import NetworkSpec

# The full network's gains, as factors on YOLOv5's.
GAINS = {"box": 1.0, "objectness": 0.7, "class": 0.6}


class _Layout(Body):
    """The wiring of both sizes. `width` is the neck's at stride 8."""

    stages: nn.ModuleList
    outputs: nn.ModuleList

    def _add_neck(self, lateral3: int, width: int, *, tiny: bool) -> None:
        block, shrink = (tiny_block, down) if tiny else (neck_block, pool_and_down)
        self.narrow5, self.lateral4 = conv_norm(4 * width, 2 * width), conv_norm(2 * lateral3, 2 * width)
        self.top_down4 = block(4 * width, 2 * width)
        self.narrow4, self.lateral3 = conv_norm(2 * width, width), conv_norm(lateral3, width)
        self.top_down3 = block(2 * width, width)
        self.shrink3, self.bottom_up4 = shrink(width, 2 * width), block(4 * width, 2 * width)
        self.shrink4, self.bottom_up5 = shrink(2 * width, 4 * width), block(8 * width, 4 * width)

    def forward(self, images: Tensor) -> list[Tensor]:
        backbone3 = self.stages[1](self.stages[0](images))
        backbone4 = self.stages[2](backbone3)
        backbone5 = self.stages[3](backbone4)
        middle4 = self.top_down4(join_upsampled(self.narrow5(backbone5), self.lateral4(backbone4)))
        neck3 = self.top_down3(join_upsampled(self.narrow4(middle4), self.lateral3(backbone3)))
        neck4 = self.bottom_up4(torch.cat([self.shrink3(neck3), middle4], dim=1))
        neck5 = self.bottom_up5(torch.cat([self.shrink4(neck4), backbone5], dim=1))
        return [output(x) for output, x in zip(self.outputs, (neck3, neck4, neck5), strict=True)]


class YoloV7(_Layout):
    widths = (256, 512, 1024)

    def __init__(self, channels: int) -> None:
        super().__init__()
        stem = [conv_norm(channels, 32, 3), down(32, 64), conv_norm(64, 64, 3), down(64, 128)]
        stages = [
            [*stem, backbone_block(128, 64, 256)],
            [pool_and_down(256, 256), backbone_block(256, 128, 512)],
            [pool_and_down(512, 512), backbone_block(512, 256, 1024)],
            [pool_and_down(1024, 1024), backbone_block(1024, 256, 1024), pyramid_block(1024, 512, deep=True)],
        ]
        self.stages = nn.ModuleList(nn.Sequential(*layers) for layers in stages)
        self._add_neck(lateral3=512, width=128, tiny=False)
        self.outputs = nn.ModuleList(rep_conv(width // 2, width) for width in self.widths)


class YoloV7Tiny(_Layout):
    widths = (128, 256, 512)

    def __init__(self, channels: int) -> None:
        super().__init__()
        stages = [
            [down(channels, 32), down(32, 64), tiny_block(64, 64)],
            [nn.MaxPool2d(2), tiny_block(64, 128)],
            [nn.MaxPool2d(2), tiny_block(128, 256)],
            [nn.MaxPool2d(2), tiny_block(256, 512), pyramid_block(512, 256, deep=False)],
        ]
        self.stages = nn.ModuleList(nn.Sequential(*layers) for layers in stages)
        self._add_neck(lateral3=128, width=64, tiny=True)
        self.outputs = nn.ModuleList(conv_norm(width // 2, width, 3) for width in self.widths)
        with_activation(self, partial(functional.leaky_relu, negative_slope=0.1))


class _Implicit(nn.Module):
    """A predictor with a learned vector added to its input and another multiplying its output."""

    def __init__(self, predictor: nn.Module) -> None:
        super().__init__()
        outputs, inputs = predictor.get_parameter("weight").shape[:2]
        self.predictor = predictor
        self.shift = nn.Parameter(torch.empty(inputs).normal_(0, 0.02))
        self.scale = nn.Parameter(torch.empty(outputs).normal_(1, 0.02))

    def forward(self, x: Tensor) -> Tensor:
        return self.predictor(x + self.shift[:, None, None]) * self.scale[:, None, None]


class ImplicitHead(AnchorHead):
    def __init__(
        self,
        widths: Sequence[int],
        strides: Sequence[int],
        classes: int,
        anchors: Sequence[tuple[float, float]],
    ) -> None:
        super().__init__(widths, strides, classes, anchors)
        self.predictors = nn.ModuleList(map(_Implicit, self.predictors))


class YoloV7Network(AnchorNetwork):
    def __init__(self, spec: NetworkSpec) -> None:
        super().__init__(spec, YoloV7(spec.model.channels), ImplicitHead)

    def loss(self, raw: Tensor, targets: Targets, grid: Grid) -> dict[str, Tensor]:
        return {name: term * GAINS[name] for name, term in super().loss(raw, targets, grid).items()}
