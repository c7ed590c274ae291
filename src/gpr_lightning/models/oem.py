"""The object enhancement module (OEM): an edge mask that weights the backbone's maps. It has no parameters.

Pixels are (batch, 1, height, width) uint8. A mask is float32, 0 or 1, at half their size.
"""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# In units of the unnormalised 3 × 3 Sobel gradient of 0–255 pixels.
LOW_THRESHOLD = 90
HIGH_THRESHOLD = 225
DILATION = 5


def edge_mask(pixels: Tensor) -> Tensor:
    """2 × 2 max pool, Canny and dilation (equation 10), by the library that suits the device."""
    if pixels.dtype != torch.uint8:
        raise TypeError("The OEM's thresholds are in grey levels, so it needs uint8 pixels.")
    return opencv_mask(pixels) if pixels.device.type == "cpu" else kornia_mask(pixels)


def opencv_mask(pixels: Tensor) -> Tensor:
    square = np.ones((DILATION, DILATION), np.uint8)
    masks = [
        cv2.dilate(cv2.Canny(image, LOW_THRESHOLD, HIGH_THRESHOLD, L2gradient=True), square)
        for image in _halve(pixels)[:, 0].contiguous().numpy()
    ]
    return (torch.from_numpy(np.stack(masks))[:, None] > 0).float()


def kornia_mask(pixels: Tensor) -> Tensor:
    import kornia

    with torch.autocast(pixels.device.type, enabled=False):
        # A kernel of one pixel turns off Kornia's blur, which OpenCV does not have.
        _, edges = kornia.filters.canny(_halve(pixels).float(), LOW_THRESHOLD, HIGH_THRESHOLD, kernel_size=1)
        # The default engine on a GPU unfolds the image into 25 copies.
        return kornia.morphology.dilation(edges, edges.new_ones(DILATION, DILATION), engine="shift")


def _halve(pixels: Tensor) -> Tensor:
    rows = torch.maximum(pixels[..., 0::2, :], pixels[..., 1::2, :])
    return torch.maximum(rows[..., 0::2], rows[..., 1::2])


def level_weights(mask: Tensor, stride: int, *, literal: bool = False) -> Tensor:
    """Weights (batch, 1, h, w) for the map of that stride (equations 11 and 12).

    The literal softmax sums to 1, which shrinks the features by the number of cells. By default the
    weights are multiplied by that number, so that they average 1.
    """
    density = functional.avg_pool2d(mask, stride // 2)
    cells = density.flatten(1)
    lowest, highest = cells.aminmax(dim=1, keepdim=True)
    weights = ((cells - lowest) / (highest - lowest + 1e-6)).softmax(dim=1)
    return (weights if literal else weights * cells.shape[1]).view_as(density)
