"""A network's forward pass and loss as one compiled graph."""

from collections.abc import Callable

import torch
from torch import Tensor

from gpr_lightning.errors import UserError
from gpr_lightning.models.interface import DenseNetwork, Network
from gpr_lightning.models.targets import Targets

Losses = Callable[[Tensor, Tensor | None, Targets], dict[str, Tensor]]


def compiled_losses(network: Network, *, cuda_graphs: bool) -> Losses:
    """In the place of `network.losses`. A CUDA graph reuses its memory, so gradients cannot add up in it."""
    if not isinstance(network, DenseNetwork):
        raise UserError(
            "trainer.compile=true is for GPR-Net and the YOLO networks, whose shapes are fixed. Leave it out."
        )
    graph = torch.compile(
        network.losses_on_grid, dynamic=False, mode="reduce-overhead" if cuda_graphs else None
    )

    def losses(pixels: Tensor, mask: Tensor | None, targets: Targets) -> dict[str, Tensor]:
        torch.compiler.cudagraph_mark_step_begin()
        return {
            name: term.clone() for name, term in graph(pixels, mask, targets, network.grid(pixels)).items()
        }

    return losses
