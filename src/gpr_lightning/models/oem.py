"""The object enhancement module (OEM): an edge mask that weights the backbone's maps. It has no parameters.

Pixels are (batch, 1, height, width) uint8. A mask is float32, 0 or 1, at half their size.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gpr_lightning.models.edges import DILATION, HIGH_THRESHOLD, LOW_THRESHOLD, edge_masks
from gpr_lightning.settings.yolov5 import OemNormalisation, OemSoftmax


def edge_mask(pixels: Tensor) -> Tensor:
    """2 × 2 max pool, Canny and dilation (equation 10), by the library that suits the device."""
    if pixels.dtype != torch.uint8:
        raise TypeError("The OEM's thresholds are in grey levels, so it needs uint8 pixels.")
    return opencv_mask(pixels) if pixels.device.type == "cpu" else kornia_mask(pixels)


def opencv_mask(pixels: Tensor) -> Tensor:
    return torch.from_numpy(edge_masks(pixels.numpy()))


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


def level_weights(
    mask: Tensor,
    stride: int,
    *,
    literal: bool = False,
    normalisation: OemNormalisation = "min_max",
    softmax: OemSoftmax = "map",
) -> Tensor:
    """Weights (batch, 1, h, w) for the map of that stride (equations 11 and 12).

    The literal softmax sums to 1, which shrinks the features by the number of cells. By default the
    weights are multiplied by that number, so that they average 1.
    """
    density = functional.avg_pool2d(mask, stride // 2)
    cells = density.flatten(1)
    if normalisation == "min_max":
        lowest, highest = cells.aminmax(dim=1, keepdim=True)
        cells = (cells - lowest) / (highest - lowest + 1e-6)
    elif normalisation == "standard":
        deviation, mean = torch.std_mean(cells, dim=1, correction=0, keepdim=True)
        cells = (cells - mean) / (deviation + 1e-6)
    if softmax == "none":
        return 1 + cells.view_as(density)
    weights = (cells.view_as(density) if softmax == "rows" else cells).softmax(dim=-1)
    return (weights if literal else weights * weights.shape[-1]).view_as(density)


class OtherImageMasks(nn.Module):
    """The control for the OEM: each image gets the mask of one of a few training samples, not its own.

    The masks are stored with the weights and picked by the sum of the pixels. Borrowing from the batch would
    give a lone tile its own mask, and neighbouring tiles nearly theirs.
    """

    masks: Tensor

    def __init__(self, count: int = 64, side: int = 128) -> None:
        super().__init__()
        self.register_buffer("masks", torch.zeros(count, 1, side, side, dtype=torch.uint8))

    def remember(self, pixels: Tensor) -> None:
        """Keep the masks of `len(self.masks)` images."""
        self.masks.copy_(
            functional.interpolate(edge_mask(pixels), self.masks.shape[2:], mode="nearest-exact")
        )

    def forward(self, pixels: Tensor) -> Tensor:
        picked = self.masks[pixels.sum(dim=(1, 2, 3)) % len(self.masks)].float()
        return functional.interpolate(picked, [side // 2 for side in pixels.shape[2:]], mode="nearest-exact")
