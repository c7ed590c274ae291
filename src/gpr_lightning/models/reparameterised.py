"""Parallel convolutions that train apart and predict as one (RepVGG; Ding et al., 2021)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.blocks import Activation, Foldable, Normalised, conv_norm


class SummedBranches(Foldable):
    """The activated sum of unactivated branches, largest kernel first, and of the normalised input."""

    def __init__(
        self, *branches: Normalised, identity: nn.BatchNorm2d | None = None, activation: Activation
    ) -> None:
        super().__init__()
        self.branches = nn.ModuleList(branches)
        self.identity = identity
        self.activation = activation

    def forward(self, x: Tensor) -> Tensor:
        first, *others = (branch(x) for branch in self.branches)
        if self.identity is not None:
            others.append(self.identity(x))
        return self.activation(sum(others, first))

    @torch.no_grad()
    def fold(self) -> None:
        kernels, biases = [], []
        for branch in self.branches:
            assert isinstance(branch, Normalised)
            branch.fold()
            kernels.append(branch.get_parameter("conv.weight"))
            biases.append(branch.get_parameter("conv.bias"))
        kernel, bias = kernels[0], biases[0]
        for smaller, other_bias in zip(kernels[1:], biases[1:], strict=True):
            kernel.add_(functional.pad(smaller, [(kernel.shape[-1] - smaller.shape[-1]) // 2] * 4))
            bias.add_(other_bias)
        if (norm := self.identity) is not None:
            scale = norm.weight * (norm.get_buffer("running_var") + norm.eps).rsqrt()
            centre = kernel.shape[-1] // 2
            kernel[:, :, centre, centre].add_(scale.diag())
            bias.add_(norm.bias - norm.get_buffer("running_mean") * scale)
        self.branches, self.identity = nn.ModuleList([self.branches[0]]), None


def rep_conv(
    inputs: int,
    outputs: int,
    *,
    identity: nn.BatchNorm2d | None = None,
    activation: Activation = functional.silu,
) -> SummedBranches:
    branches = (conv_norm(inputs, outputs, kernel, activate=False) for kernel in (3, 1))
    return SummedBranches(*branches, identity=identity, activation=activation)
