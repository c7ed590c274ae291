"""Switchable atrous convolution, SAC (Qiao et al., 2021)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.blocks import batch_norm

DILATION = 3


class GlobalContext(nn.Conv2d):
    """Adds a function of the map's mean, which starts at zero."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, channels, 1)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x.mean(dim=(2, 3), keepdim=True))


class SwitchableAtrous(nn.Module):
    """A 3 × 3 convolution and a dilated one with nearly the same kernel, blended cell by cell."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.context_before, self.context_after = GlobalContext(channels), GlobalContext(channels)
        self.weight = nn.Conv2d(channels, channels, 3, bias=False).weight
        self.dilated_change = nn.Parameter(torch.zeros_like(self.weight))
        self.switch = nn.Conv2d(channels, 1, 1)
        nn.init.zeros_(self.switch.weight)
        nn.init.ones_(self.switch.get_parameter("bias"))
        self.norm = batch_norm(channels)

    def forward(self, x: Tensor) -> Tensor:
        x = self.context_before(x)
        switch = _local_mean(self.switch(x))  # both are linear, and this order averages one channel, not all
        deviation, mean = torch.std_mean(self.weight, dim=(1, 2, 3), correction=0, keepdim=True)
        kernel = (self.weight - mean) / (deviation + 1e-5)
        near = functional.conv2d(x, kernel, padding=1)
        far = functional.conv2d(x, kernel + self.dilated_change, padding=DILATION, dilation=DILATION)
        return functional.silu(self.norm(self.context_after(far + switch * (near - far))))


def _local_mean(x: Tensor) -> Tensor:
    """Over 5 × 5 cells. A map of two cells is too small to reflect, so it repeats its border."""
    mode = "reflect" if min(x.shape[2:]) > 2 else "replicate"
    return functional.avg_pool2d(functional.pad(x, (2, 2, 2, 2), mode), 5, stride=1)
