"""Partial self-attention, PSA, from YOLOv10 (Wang et al., 2024)."""

import torch
from torch import Tensor, nn

from gpr_lightning.models.attention.heads import attend
from gpr_lightning.models.blocks import Residual, conv_norm, depthwise_norm

HEAD_WIDTH = 64


class PSA(nn.Module):
    """A transformer block on half of the channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.width = width = channels // 2
        self.entry = conv_norm(channels, channels)
        self.query_key_value = conv_norm(width, 2 * width, activate=False)
        self.position = depthwise_norm(width, 3, activate=False)
        self.project = conv_norm(width, width, activate=False)
        self.feed_forward = Residual(conv_norm(width, 2 * width), conv_norm(2 * width, width, activate=False))
        self.merge = conv_norm(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        bypass, x = self.entry(x).chunk(2, dim=1)
        query, key, value = self.query_key_value(x).split(
            [self.width // 2, self.width // 2, self.width], dim=1
        )
        x = x + self.project(
            self.position(value) + attend(query, key, value, max(1, self.width // HEAD_WIDTH))
        )
        return self.merge(torch.cat([bypass, self.feed_forward(x)], dim=1))
