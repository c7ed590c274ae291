"""Spatial and channel synergistic attention, SCSA (Si et al., 2024)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

PROFILE_KERNELS = (3, 5, 7, 9)
REACH = max(PROFILE_KERNELS) // 2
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
        kernels, biases = self._padded_filters()
        rows, columns = (
            norm(functional.conv1d(x.mean(dim=axis), kernels, biases, padding=REACH, groups=len(kernels)))
            for norm, axis in ((self.row_norm, 3), (self.column_norm, 2))
        )
        x = x * rows.sigmoid()[:, :, :, None].to(x.dtype) * columns.sigmoid()[:, :, None, :].to(x.dtype)

        cells = self.pooled_norm(functional.avg_pool2d(x, POOL_WINDOW).flatten(2))
        query, key, value = cells * self.projections
        attention = (query @ key.transpose(1, 2) * x.shape[1] ** -0.5).softmax(dim=-1)
        gate = (attention @ value).mean(dim=-1).sigmoid()
        return x * gate[:, :, None, None].to(x.dtype)

    def _padded_filters(self) -> tuple[Tensor, Tensor]:
        """The four filters as one of the longest length."""
        kernels = [
            functional.pad(conv.get_parameter("weight"), [REACH - length // 2] * 2)
            for conv, length in zip(self.profile_filters, PROFILE_KERNELS, strict=True)
        ]
        biases = torch.cat([conv.get_parameter("bias") for conv in self.profile_filters])
        shape = len(biases), 1, 2 * REACH + 1  # an export needs it stated
        return torch.cat(kernels).view(shape), biases
