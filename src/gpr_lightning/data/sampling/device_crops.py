"""The strip recipe's crops, painted a batch at a time from scans that stay on the training device.

The host only lays the crops out. Pixels differ slightly from `StripCrops`', which averages where this
interpolates.
"""

import math
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from gpr_lightning.data.boxes import resize
from gpr_lightning.data.sampling.batches import Batch, Batches, padded_objects
from gpr_lightning.data.sampling.crops import Piece, StripCrops
from gpr_lightning.data.sampling.phase import quarter_turn


class Layouts(NamedTuple):
    pieces: Tensor  # (pieces, fields) float32: every `Piece` of the batch
    columns: Tensor  # (batch, width): the piece that each column belongs to
    boxes: Tensor
    labels: Tensor


class LayoutBatches(Dataset[Layouts]):
    """The same samples as `batches`, without their pixels."""

    def __init__(self, batches: Batches, crops: StripCrops) -> None:
        self.batches, self.crops = batches, crops

    def __getitem__(self, step: int) -> Layouts:
        layouts = [self.crops.layout(index) for index in self.batches.indices(step)]
        pieces = [piece for layout in layouts for piece in layout.pieces]
        columns = np.repeat(np.arange(len(pieces)), [piece.shown for piece in pieces])
        return Layouts(
            torch.tensor(pieces, dtype=torch.float32),
            torch.from_numpy(columns).view(len(layouts), -1),
            *padded_objects(layouts, few_shapes=self.batches.few_shapes),
        )


def _stored_scale(crops: StripCrops) -> tuple[float, float]:
    """The largest that the usual stretch asks for, but no enlargement."""
    return (
        min(crops.framing.scale_across * math.exp(crops.recipe.stretch_across), 1),
        min(crops.framing.scale_down * math.exp(crops.recipe.stretch_down), 1),
    )


def bytes_on_device(crops: StripCrops) -> float:
    return sum(scan.width * scan.height for scan in crops.scans) * math.prod(_stored_scale(crops))


class CropPainter:
    """Holds every scan in one flat tensor. Painting reads no value back, so the host never waits."""

    def __init__(self, crops: StripCrops, device: torch.device) -> None:
        scans = [resize(crops.images.read(scan), *_stored_scale(crops))[0] for scan in crops.scans]
        heights, widths = np.array([scan.shape for scan in scans]).T
        starts = [np.cumsum(sizes) - sizes for sizes in (heights * widths, widths)]
        shrinkage = widths / [scan.width for scan in crops.scans]
        grey_sums = np.concatenate([[0], *(scan.mean(axis=0) for scan in scans)]).cumsum()

        self._pixels = torch.from_numpy(np.concatenate([scan.ravel() for scan in scans])).to(device)
        self._places = torch.from_numpy(np.stack([heights, widths, *starts], axis=1)).to(device)
        self._shrinkage = torch.tensor(shrinkage, dtype=torch.float32, device=device)
        self._grey_sums = torch.from_numpy(grey_sums).to(device)
        self._turns_phase = crops.other_radar > 0
        self._quarter_turn = torch.from_numpy(quarter_turn(crops.framing.height)).to(device)
        self._rows = torch.arange(crops.framing.height, device=device)[:, None]
        self._columns = torch.arange(crops.framing.width, device=device)

    def __call__(self, layouts: Layouts) -> Batch:
        # Every field becomes (batch, 1, width), and broadcasts over the rows.
        fields = layouts.pieces[layouts.columns[:, None]].unbind(-1)
        piece = SimpleNamespace(**dict(zip(Piece._fields, fields, strict=True)))
        scan = piece.scan.long()
        height, width, first_pixel, first_column = self._places[scan].unbind(-1)
        start, length = piece.first * self._shrinkage[scan], piece.columns * self._shrinkage[scan]

        across = self._columns - piece.left + 0.5
        across = across.lerp(piece.shown - across, piece.flipped)
        down = self._rows + piece.top + 0.5
        left, right, x_share = _between(start + across * length / piece.width, width)
        upper, lower, y_share = _between(down * height / piece.height, height)
        above, below = (
            self._pixels[row + left].float().lerp(self._pixels[row + right].float(), x_share)
            for row in (first_pixel + upper * width, first_pixel + lower * width)
        )

        begin = first_column + start.long().minimum(width - 1)
        end = (begin + length.long().clamp(min=1)).minimum(first_column + width)
        grey = ((self._grey_sums[end] - self._grey_sums[begin]) / (end - begin)).float()
        contrast = (above.lerp(below, y_share) - grey) * ((down > 0) & (down < piece.height))
        if self._turns_phase:
            contrast = contrast * piece.phase.cos() + (self._quarter_turn @ contrast) * piece.phase.sin()
        pixels = (contrast * piece.gain + grey + piece.brightness).round().clamp(0, 255).byte()
        return Batch(pixels[:, None], layouts.boxes, layouts.labels)


def _between(places: Tensor, length: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The pixels on either side of each place, and the share of the second."""
    centres = (places - 0.5).clamp(min=0).minimum(length - 1)
    return centres.long(), centres.ceil().long(), centres.frac()
