"""Spatial and channel synergistic attention, SCSA (Si et al., 2024)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

PROFILE_KERNELS = (3, 5, 7, 9)
POOL_WINDOW = 7


class SCSA(nn.Module):
    """Gates the rows and columns, then the channels, of a (batch, channels, h, w) map of at least 7 × 7."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        groups = len(PROFILE_KERNELS)
        width = channels // groups
        self.profile_filters = nn.ModuleList(
            nn.Conv1d(width, width, kernel, padding=kernel // 2, groups=width) for kernel in PROFILE_KERNELS
        )
        self.row_norm = nn.GroupNorm(groups, channels)
        self.column_norm = nn.GroupNorm(groups, channels)
        self.pooled_norm = nn.GroupNorm(1, channels)
        # Depthwise 1 × 1 convolutions for query, key and value, initialised as PyTorch would.
        self.projections = nn.Parameter(torch.empty(3, 1, channels, 1).uniform_(-1, 1))

    def forward(self, x: Tensor) -> Tensor:
        rows = self.row_norm(self._filter(x.mean(dim=3))).sigmoid()
        columns = self.column_norm(self._filter(x.mean(dim=2))).sigmoid()
        x = x * rows[:, :, :, None].to(x.dtype) * columns[:, :, None, :].to(x.dtype)

        cells = self.pooled_norm(functional.avg_pool2d(x, POOL_WINDOW).flatten(2))
        query, key, value = cells * self.projections
        attention = (query @ key.mT * x.shape[1] ** -0.5).softmax(dim=-1)
        gate = (attention @ value).mean(dim=-1).sigmoid()
        return x * gate[:, :, None, None].to(x.dtype)

    def _filter(self, profile: Tensor) -> Tensor:
        parts = profile.chunk(len(self.profile_filters), dim=1)
        return torch.cat([conv(part) for conv, part in zip(self.profile_filters, parts, strict=True)], dim=1)
