"""The backbone and neck of YOLOv5s and OEM-HWNet."""

from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import C3, SPPF, Body, Residual, conv_norm, down, join_upsampled
from gpr_lightning.models.oem import level_weights
from gpr_lightning.models.wavelets import AnyWavelet, FastHaar
from gpr_lightning.models.wtconv import WTConv
from gpr_lightning.settings.yolov5 import YoloV5Settings


def _bottleneck(settings: YoloV5Settings, width: int, *, residual: bool) -> nn.Module:
    layers: list[nn.Module] = [conv_norm(width, width, 1), conv_norm(width, width, 3)]
    if settings.c3wc:
        fast = settings.fast_haar and settings.wavelet == "haar"
        transform = FastHaar() if fast else AnyWavelet(settings.wavelet)
        layers.append(WTConv(width, transform, settings.wavelet_levels))
    return Residual(*layers) if residual else nn.Sequential(*layers)


class YoloV5(Body):
    """Standardised images, and their OEM mask if it is used, to one map of `widths` channels per level.

    `base` is the width of the first layer: 32 for YOLOv5s and 16 for YOLOv5n.
    """

    def __init__(self, settings: YoloV5Settings, base: int = 32) -> None:
        super().__init__()
        self.widths = tuple(
            base * factor for factor in ((4, 8, 12, 16) if settings.fourth_head else (4, 8, 16))
        )
        self.strides = settings.strides
        self.weighted_strides = self.strides if settings.oem_top_level else self.strides[:-1]
        self.level_weights = partial(
            level_weights,
            literal=settings.oem_literal,
            normalisation=settings.oem_normalisation,
            softmax=settings.oem_softmax,
        )
        residual = partial(_bottleneck, settings, residual=True)
        plain = partial(_bottleneck, settings, residual=False)

        self.stem = nn.Sequential(
            conv_norm(settings.channels, base, 6, stride=2),
            down(base, 2 * base),
            C3(2 * base, 2 * base, residual),
        )
        stages = [
            nn.Sequential(down(inputs, width), C3(width, width, residual, depth))
            for (inputs, width), depth in zip(pairwise((2 * base, *self.widths)), (2, 3, 1, 1), strict=False)
        ]
        stages[-1].append(SPPF(self.widths[-1]))
        self.stages = nn.ModuleList(stages)

        # Entry i of each list joins level i with level i + 1.
        steps = list(pairwise(self.widths))
        self.narrow = nn.ModuleList(conv_norm(coarse, fine) for fine, coarse in steps)
        self.top_down = nn.ModuleList(C3(2 * fine, fine, plain) for fine, _ in steps)
        self.shrink = nn.ModuleList(down(fine, fine) for fine, _ in steps)
        self.bottom_up = nn.ModuleList(C3(2 * fine, coarse, plain) for fine, coarse in steps)

    def forward(self, images: Tensor, mask: Tensor | None = None) -> list[Tensor]:
        x = self.stem(images)
        laterals = []
        for stage, stride in zip(self.stages, self.strides, strict=True):
            x = stage(x)
            if mask is None or stride not in self.weighted_strides:
                laterals.append(x)
            else:
                laterals.append(x * self.level_weights(mask, stride).to(x.dtype))

        x = laterals[-1]
        narrowed: list[Tensor] = []
        for level in reversed(range(len(self.narrow))):
            narrowed.insert(0, self.narrow[level](x))
            x = self.top_down[level](join_upsampled(narrowed[0], laterals[level]))

        outputs = [x]
        for shrink, merge, skip in zip(self.shrink, self.bottom_up, narrowed, strict=True):
            outputs.append(merge(torch.cat([shrink(outputs[-1]), skip], dim=1)))
        return outputs
