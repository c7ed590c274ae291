"""The convolutional block attention module, CBAM (Woo et al., 2018), in its usual form for YOLOv8."""

import torch
from torch import Tensor, nn


class CBAM(nn.Module):
    """Gates the channels by their means, then the cells by the mean and maximum over channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channel_gate = nn.Conv2d(channels, channels, 1)
        self.cell_gate = nn.Conv2d(2, 1, 7, padding=3, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        x = x * self.channel_gate(x.mean(dim=(2, 3), keepdim=True)).sigmoid()
        summary = torch.stack([x.mean(dim=1), x.amax(dim=1)], dim=1)
        return x * self.cell_gate(summary).sigmoid()
