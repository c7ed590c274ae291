"""Batch norm over the global batch of several CPU processes. PyTorch's own works only on GPUs."""

from typing import Any

import torch
from torch import Tensor, distributed, nn


class _MeanOverRanks(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, local: Tensor) -> Tensor:
        total = local.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total)
        return total / distributed.get_world_size()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return _MeanOverRanks.forward(context, gradient)


class CpuSyncBatchNorm(nn.BatchNorm2d):
    """Every process must hold the same number of values."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return super().forward(x)
        assert self.running_mean is not None
        assert self.running_var is not None
        assert self.momentum is not None
        values, axes = x.float(), (0, 2, 3)
        mean = _MeanOverRanks.apply(values.mean(dim=axes))
        centred = values - mean[:, None, None]
        variance = _MeanOverRanks.apply(centred.square().mean(dim=axes))
        with torch.no_grad():
            count = x.numel() // x.shape[1] * distributed.get_world_size()
            self.running_mean.lerp_(mean, self.momentum)
            self.running_var.lerp_(variance * count / (count - 1), self.momentum)
        scale = self.weight * (variance + self.eps).rsqrt()
        return (centred * scale[:, None, None] + self.bias[:, None, None]).to(x.dtype)


def synchronise_batch_norm(network: nn.Module) -> None:
    for name, norm in list(network.named_modules()):
        if type(norm) is nn.BatchNorm2d:
            shared = CpuSyncBatchNorm(norm.num_features, norm.eps, norm.momentum)
            shared.load_state_dict(norm.state_dict())
            network.set_submodule(name, shared)
