"""One level of the 2-D wavelet transform, with zeros beyond the border.

A (batch, c, h, w) map becomes (batch, 4c, about h/2, about w/2): all c low-pass maps first, then the
horizontal, vertical and diagonal details.
"""

from typing import Protocol

import torch
from torch import Tensor
from torch.nn import functional


class WaveletTransform(Protocol):
    def split(self, x: Tensor) -> Tensor: ...

    def join(self, bands: Tensor, height: int, width: int) -> Tensor:
        """Invert `split`, for a map that was `height` × `width`."""


class AnyWavelet:
    """Any discrete wavelet, through ptwt, which works only in float32 or wider."""

    def __init__(self, name: str) -> None:
        self.name = name

    def split(self, x: Tensor) -> Tensor:
        import ptwt

        with torch.autocast(x.device.type, enabled=False):
            low, *levels = ptwt.wavedec2(x.float(), self.name, mode="zero", level=1)
        return torch.cat([low, *levels[0]], dim=1).to(x.dtype)

    def join(self, bands: Tensor, height: int, width: int) -> Tensor:
        import ptwt

        low, *details = bands.float().chunk(4, dim=1)
        with torch.autocast(bands.device.type, enabled=False):
            x = ptwt.waverec2((low, ptwt.WaveletDetailTuple2d(*details)), self.name)
        return x[..., :height, :width].to(bands.dtype)


class FastHaar:
    """The Haar wavelet as sums and differences, in any precision and without leaving channels-last."""

    def split(self, x: Tensor) -> Tensor:
        height, width = x.shape[-2:]
        if height % 2 or width % 2:
            x = functional.pad(x, (0, width % 2, 0, height % 2))
        blocks = x.permute(0, 2, 3, 1).unflatten(2, (-1, 2)).unflatten(1, (-1, 2))
        (p, q), (r, t) = (row.unbind(3) for row in blocks.unbind(2))
        return (torch.cat(_butterfly(p, q, r, t), dim=-1) * 0.5).permute(0, 3, 1, 2)

    def join(self, bands: Tensor, height: int, width: int) -> Tensor:
        p, q, r, t = _butterfly(*(bands.permute(0, 2, 3, 1) * 0.5).chunk(4, dim=-1))
        blocks = torch.stack([torch.stack([p, q], dim=3), torch.stack([r, t], dim=3)], dim=2)
        return blocks.flatten(3, 4).flatten(1, 2).permute(0, 3, 1, 2)[..., :height, :width]


def _butterfly(p: Tensor, q: Tensor, r: Tensor, t: Tensor) -> list[Tensor]:
    """Twice the Haar transform of the block [[p, q], [r, t]]. The transform is its own inverse."""
    top_sum, top_step, bottom_sum, bottom_step = p + q, p - q, r + t, r - t
    return [top_sum + bottom_sum, top_sum - bottom_sum, top_step + bottom_step, top_step - bottom_step]
