"""Muon (Jordan et al., 2024) for the convolutions before batch norms, and AdamW for every other weight.

PyTorch's own takes only matrices, and works in bfloat16, which is slow on many CPUs.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from gpr_lightning.models.blocks import Normalised

MOMENTUM = 0.9
# Of s, s³ and s⁵ in the map that each Newton–Schulz step applies to the singular values.
COEFFICIENTS = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 4


def muon_kernels(network: nn.Module) -> list[Tensor]:
    """Batch norm makes their scale irrelevant, so one rate suits them all."""
    blocks = (module for module in network.modules() if isinstance(module, Normalised))
    return [block.conv.weight for block in blocks if block.conv.groups == 1]


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with all but the least singular values brought near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = COEFFICIENTS
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class MuonAdamW(torch.optim.AdamW):
    """Groups with `muon` set take Muon's step, which uses up their gradients."""

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            for kernel in group["params"] if group.get("muon") else ():
                if kernel.grad is not None:
                    self._muon_step(kernel, kernel.grad, group["lr"], group["weight_decay"])
                    kernel.grad = None
        super().step()
        return loss

    @torch.no_grad()
    def _muon_step(self, kernel: Tensor, gradient: Tensor, rate: float, decay: float) -> None:
        state = self.state[kernel]
        if not state:  # AdamW expects a step in any state that it loads
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(kernel))
        ahead = gradient.lerp(state["momentum"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)
        ahead = ahead.permute(0, 2, 3, 1)  # channels-last kernels flatten without a copy
        update = orthogonalised(ahead.flatten(1)).reshape(ahead.shape).permute(0, 3, 1, 2)
        kernel.mul_(1 - rate * decay).add_(update, alpha=-rate)
