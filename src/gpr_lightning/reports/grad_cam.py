"""Grad-CAM (Selvaraju et al., ICCV 2017) on the maps that a detector's head reads."""

import math
from itertools import compress

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.inference.pipeline import TorchRunner
from gpr_lightning.inference.tiling import plan_tiles
from gpr_lightning.models.network import Network
from gpr_lightning.settings.framing import Framing


def grad_cam(
    network: Network, framing: Framing, image: np.ndarray, threshold: float, span: slice = slice(None)
) -> np.ndarray:
    """Heat from 0 to 1 for the columns `span` of a (height, width) uint8 image, seen in the usual tiles.

    It explains the sum of the scores that reach `threshold` or, if none does, the highest score.
    """
    tiling = plan_tiles(image.shape, framing, TorchRunner(network).stride)
    start, stop, _ = span.indices(image.shape[1])
    left, right = int(start * tiling.factors[0]), math.ceil(stop * tiling.factors[0])
    wanted = (tiling.windows[:, 0] < right) & (tiling.windows[:, 2] > left)
    tiles = np.stack(list(compress(tiling.cut(image), wanted)))
    heats = _tile_heat(network, torch.from_numpy(tiles)[:, None], threshold).numpy()

    total, weights = np.zeros((2, tiling.rows[-1, 1], tiling.columns[-1, 1]), np.float32)
    across, down = tiling.corner
    for (x0, y0, x1, y1), heat in zip(tiling.windows[wanted], heats, strict=True):
        fading = np.outer(np.hamming(y1 - y0), np.hamming(x1 - x0))  # so that overlaps show no seam
        total[y0:y1, x0:x1] += fading * heat[down : down + y1 - y0, across : across + x1 - x0]
        weights[y0:y1, x0:x1] += fading
    seen = total[:, left:right] / weights[:, left:right]
    return cv2.resize(seen / (seen.max() or 1), (stop - start, image.shape[0]))


def _tile_heat(network: Network, pixels: Tensor, threshold: float) -> Tensor:
    """(tiles, height, width): the sum over the head's levels. All tiles share the channels' weights."""
    maps: list[Tensor] = []

    def watch(_: nn.Module, inputs: tuple[list[Tensor]]) -> tuple[list[Tensor]]:
        maps.extend(level.detach().requires_grad_() for level in inputs[0])
        return (maps,)

    with network.head.register_forward_pre_hook(watch), torch.enable_grad():
        _, scores = network.candidates(pixels)
        explained = scores[scores >= min(threshold, scores.max().item())].sum()
        gradients = torch.autograd.grad(explained, maps, materialize_grads=True)
    heats = [
        (gradient.mean(dim=(0, 2, 3), keepdim=True) * level.detach()).sum(dim=1, keepdim=True).relu()
        for gradient, level in zip(gradients, maps, strict=True)
    ]
    return torch.stack([functional.interpolate(h, pixels.shape[2:], mode="bilinear") for h in heats]).sum(0)[
        :, 0
    ]
