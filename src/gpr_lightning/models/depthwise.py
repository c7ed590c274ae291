"""Depthwise convolution with a quicker backward pass on the CPU.

For kernels above 3 × 3, PyTorch finds the kernel's gradient one channel at a time, which took half of an
OEM-HWNet training step. That gradient is itself a depthwise convolution, for which there is a fast kernel.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def depthwise_conv(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Filter (batch, c, h, w) with a (c, 1, k, k) kernel of odd size, keeping the shape."""
    kernel = weight.shape[-1]
    if x.device.type != "cpu" or kernel <= 3 or not (torch.is_grad_enabled() and weight.requires_grad):
        return functional.conv2d(x, weight, bias, padding=kernel // 2, groups=len(weight))
    dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else x.dtype
    return _DepthwiseOnCpu.apply(x.to(dtype), weight.to(dtype), None if bias is None else bias.to(dtype))


class Depthwise(nn.Conv2d):
    def __init__(self, channels: int, kernel: int, *, bias: bool = True) -> None:
        super().__init__(channels, channels, kernel, padding=kernel // 2, groups=channels, bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        return depthwise_conv(x, self.weight, self.bias)


class _DepthwiseOnCpu(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(x, weight)
        return depthwise_conv(x, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        x, weight = context.saved_tensors
        batch, channels, height, width = x.shape
        padding = weight.shape[-1] // 2
        x_gradient = functional.conv_transpose2d(gradient, weight, padding=padding, groups=channels)
        # Every map of the batch becomes one channel, filtered by its own output gradient.
        maps = x.permute(2, 3, 0, 1).reshape(1, height, width, -1).permute(0, 3, 1, 2)
        kernels = gradient.reshape(-1, 1, height, width)
        if height == width == 1:
            # On one thread, PyTorch would apply 1 × 1 kernels one channel at a time.
            per_image = functional.pad(x * gradient, [padding] * 4)
        else:
            per_image = functional.conv2d(maps, kernels, padding=padding, groups=batch * channels)
        weight_gradient = per_image.reshape(batch, *weight.shape).sum(dim=0)
        bias_gradient = gradient.sum(dim=(0, 2, 3)) if context.needs_input_grad[2] else None
        return x_gradient, weight_gradient, bias_gradient
