"""Dynamic convolution (Han et al., 2024): each image mixes its own kernel from four."""

import torch
from torch import Tensor, nn
from torch.nn import functional

EXPERTS = 4


class DynamicConv(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.route = nn.Linear(channels, EXPERTS)
        bound = (9 * channels) ** -0.5  # as for a single convolution
        self.weight = nn.Parameter(torch.empty(EXPERTS, channels * channels * 9).uniform_(-bound, bound))

    def forward(self, x: Tensor) -> Tensor:
        batch, channels, height, width = x.shape
        kernels = self.route(x.mean(dim=(2, 3))).sigmoid() @ self.weight
        # A matrix product, because a convolution with one group per image would fix the batch size on export.
        patches = functional.unfold(x, 3, padding=1).transpose(1, 2)
        return (
            (patches @ kernels.view(batch, -1, channels)).view(batch, height, width, -1).permute(0, 3, 1, 2)
        )
