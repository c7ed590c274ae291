"""The parts of SESM-YOLO's neck, Efficient_MS_FPN. MSEICSP is a C2f whose unit is `MultiScaleBlock`."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.blocks import conv_norm, depthwise_norm, down
from gpr_lightning.settings.yolov8 import LocalBranch

POOLED_SIZES = (3, 6, 9, 12)


def _pool(x: Tensor, size: int) -> Tensor:
    if not torch.onnx.is_in_onnx_export():
        return functional.adaptive_avg_pool2d(x, size)
    # ONNX has no adaptive pooling, but along each axis that is a product with a matrix.
    down, across = (_pooling_matrix(int(length), size) for length in x.shape[-2:])
    return ((x @ across).transpose(2, 3) @ down).transpose(2, 3)


def _pooling_matrix(length: int, size: int) -> Tensor:
    cells, windows = np.arange(length)[:, None], np.arange(size)
    inside = (cells >= windows * length // size) & (cells * size < (windows + 1) * length)
    return torch.from_numpy((inside / inside.sum(axis=0)).astype(np.float32))


class PooledEdgeBranch(nn.Module):
    """Pools the map to `size` × `size`, filters it, enlarges it again and enhances its edges."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        self.filter = nn.Sequential(conv_norm(inputs, outputs), depthwise_norm(outputs, 3))
        self.edge_gate = conv_norm(outputs, outputs, activate=False)

    def forward(self, x: Tensor) -> Tensor:
        pooled = self.filter(_pool(x, self.size))
        smooth = functional.interpolate(pooled, x.shape[-2:], mode="bilinear", align_corners=True)
        edges = smooth - functional.avg_pool2d(smooth, 3, stride=1, padding=1)
        return smooth + self.edge_gate(edges).sigmoid()


class MultiScaleBlock(nn.Module):
    """Efficient_MS_Block: a local branch and four pooled ones, merged. Keeps the map's shape."""

    def __init__(self, channels: int, local: LocalBranch) -> None:
        super().__init__()
        branches: list[nn.Module] = []
        match local:
            case "depthwise":
                branches.append(depthwise_norm(channels, 3))
            case "dense":
                branches.append(conv_norm(channels, channels, 3))
            case "identity":
                branches.append(nn.Identity())
        branches += [PooledEdgeBranch(channels, channels // len(POOLED_SIZES), size) for size in POOLED_SIZES]
        self.branches = nn.ModuleList(branches)
        self.merge = conv_norm(channels if local == "absent" else 2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return self.merge(torch.cat([branch(x) for branch in self.branches], dim=1))


class GSConv(nn.Module):
    """Halves the map: half the channels from a dense convolution, half from a depthwise one on those."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.dense = down(inputs, outputs // 2)
        self.cheap = depthwise_norm(outputs // 2, 5)

    def forward(self, x: Tensor) -> Tensor:
        dense = self.dense(x)
        both = torch.cat([dense, self.cheap(dense)], dim=1)
        return torch.cat([both[:, 0::2], both[:, 1::2]], dim=1)
