"""WTConv: depthwise convolutions on a pyramid of wavelet bands (Finder et al., ECCV 2024)."""

import torch
from torch import Tensor, nn

from gpr_lightning.models.depthwise import Depthwise, depthwise_conv
from gpr_lightning.models.wavelets import WaveletTransform


class ScaledDepthwise(nn.Module):
    """A depthwise convolution times a learned factor per channel."""

    def __init__(self, channels: int, kernel: int, *, scale: float, bias: bool) -> None:
        super().__init__()
        self.conv = Depthwise(channels, kernel, bias=bias)
        self.scale = nn.Parameter(torch.full((channels, 1, 1, 1), scale))

    def forward(self, x: Tensor) -> Tensor:
        # Scaling the kernel costs less than scaling the map.
        bias = None if self.conv.bias is None else self.conv.bias * self.scale.flatten()
        return depthwise_conv(x, self.conv.weight * self.scale, bias)


class WTConv(nn.Module):
    """Keeps the shape (batch, channels, height, width). Each level doubles the receptive field."""

    def __init__(self, channels: int, transform: WaveletTransform, levels: int = 3, kernel: int = 5) -> None:
        super().__init__()
        self.transform = transform
        self.direct = ScaledDepthwise(channels, kernel, scale=1.0, bias=True)
        self.levels = nn.ModuleList(
            ScaledDepthwise(4 * channels, kernel, scale=0.1, bias=False) for _ in range(levels)
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.direct(x) + self._filter_bands(x, level=0)

    def _filter_bands(self, x: Tensor, level: int) -> Tensor:
        channels, height, width = x.shape[1:]
        bands = self.transform.split(x)
        filtered = self.levels[level](bands)
        if level + 1 < len(self.levels):
            low, details = filtered.split([channels, 3 * channels], dim=1)
            coarser = self._filter_bands(bands[:, :channels], level + 1)
            filtered = torch.cat([low + coarser, details], dim=1)
        return self.transform.join(filtered, height, width)
