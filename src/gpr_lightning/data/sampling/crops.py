"""Training samples of the strip recipe: augmented crops at one scale, with short scans joined end to end."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch

from gpr_lightning.data.boxes import (
    Sample,
    box_sizes,
    change_grey_levels,
    clip_boxes,
    flip_boxes,
    paste,
    resize,
    shift_boxes,
)
from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.sampling.image_cache import ImageCache
from gpr_lightning.data.sampling.phase import quarter_turn
from gpr_lightning.data.sampling.strip_framing import AMPLE_BOX_WIDTH, USUAL_HABITS
from gpr_lightning.settings.framing import StripFraming
from gpr_lightning.settings.model_base import Habits
from gpr_lightning.settings.recipe import StripRecipe

# How far another radar may differ: stretch across, stretch down, and shift in pixels.
OTHER_RADAR = (1.0, 0.35, 20.0)
# Under a quarter turn, so that an echo keeps its polarity.
MAX_PHASE = math.radians(80)


class Piece(NamedTuple):
    """`columns` of a scan from `first` on, resized to `width` × `height`.

    A crop holds `shown` columns of it from its own column `left` on, and the rows from `top` on.
    """

    scan: int
    first: int
    columns: int
    width: int
    height: int
    top: int
    left: int
    shown: int
    gain: float
    brightness: float
    flipped: bool
    phase: float  # radians


class Layout(NamedTuple):
    pieces: list[Piece]
    boxes: np.ndarray
    labels: np.ndarray


class StripCrops:
    """Sample `index` depends only on the seed, so neither resuming nor the number of devices changes it."""

    def __init__(
        self,
        scans: Sequence[Scan],
        images: ImageCache,
        framing: StripFraming,
        recipe: StripRecipe,
        seed: int,
        habits: Habits = USUAL_HABITS,
    ) -> None:
        self.scans, self.images, self.framing, self.recipe, self.seed = scans, images, framing, recipe, seed
        self.visible_share = habits.visible_share
        self.other_radar = habits.other_radar if recipe.other_radar is None else recipe.other_radar
        crops = np.array(
            [
                scan.width
                * framing.scale_across
                / framing.width
                * max(scan.height * framing.scale_down / framing.height, 1)
                for scan in scans
            ]
        )
        self.samples_per_pass = math.ceil(crops.sum())
        self._cumulative_share = crops.cumsum() / crops.sum()

    def __getitem__(self, index: int) -> Sample:
        layout = self.layout(index)
        return Sample(np.hstack([self._paint(piece) for piece in layout.pieces]), layout.boxes, layout.labels)

    def layout(self, index: int) -> Layout:
        """Everything about a sample but its pixels."""
        random = np.random.default_rng([self.seed, index])
        pieces, objects, filled = [], [], 0
        while filled < self.framing.width:
            scan = int(np.searchsorted(self._cumulative_share[:-1], random.random()))
            pieces.append(piece := self._draw_piece(scan, filled, random))
            objects.append(self._objects(piece))
            filled += piece.shown
        return Layout(pieces, *map(np.concatenate, zip(*objects, strict=True)))

    def _draw_piece(self, number: int, left: int, random: np.random.Generator) -> Piece:
        recipe, framing, scan, room = self.recipe, self.framing, self.scans[number], self.framing.width - left
        limits, phase = (recipe.stretch_across, recipe.stretch_down, recipe.shift_down), 0.0
        if self.other_radar and random.random() < self.other_radar:
            limits, phase = OTHER_RADAR, random.uniform(-1, 1) * MAX_PHASE
        stretch_across, stretch_down, shift_down = limits
        across = framing.scale_across * math.exp(random.uniform(-1, 1) * stretch_across)
        down = framing.scale_down * math.exp(random.uniform(-1, 1) * stretch_down)
        columns = min(math.ceil(room / across), scan.width)
        first = _random_start(scan.width - columns, columns, random)
        width, height = max(1, round(columns * across)), max(1, round(scan.height * down))

        # Time zero stays near the top, unless the scan is taller than a crop even without the stretch.
        too_tall = round(scan.height * framing.scale_down) > framing.height
        top = _random_start(max(height - framing.height, 0), framing.height, random) if too_tall else 0
        top += round(random.uniform(-1, 1) * shift_down)
        # The gain is positive: polarity is what tells air from water.
        gain = math.exp(random.uniform(-1, 1) * recipe.contrast)
        brightness, flipped = random.uniform(-1, 1) * recipe.brightness, random.random() < 0.5
        return Piece(
            number,
            first,
            columns,
            width,
            height,
            top,
            left,
            min(width, room),
            gain,
            brightness,
            flipped,
            phase,
        )

    def _objects(self, piece: Piece) -> tuple[np.ndarray, np.ndarray]:
        """The piece's boxes in the crop, and their labels."""
        scan = self.scans[piece.scan]
        factors = np.array([piece.width / piece.columns, piece.height / scan.height] * 2, np.float32)
        whole = shift_boxes(shift_boxes(scan.boxes, -piece.first, 0) * factors, 0, -piece.top)
        boxes = clip_boxes(whole, piece.shown, self.framing.height)
        needed = self.visible_share * box_sizes(whole)
        # Any fair stretch of a very long defect looks like a defect, whatever its share.
        needed[:, 0] = needed[:, 0].clip(max=AMPLE_BOX_WIDTH)
        kept = (box_sizes(boxes) >= needed).all(axis=1)
        boxes = flip_boxes(boxes[kept], piece.shown) if piece.flipped else boxes[kept]
        return shift_boxes(boxes, piece.left, 0), scan.labels[kept]

    def _paint(self, piece: Piece) -> np.ndarray:
        source = self.images.read(self.scans[piece.scan])[:, piece.first : piece.first + piece.columns]
        stretch, _ = resize(source, piece.width / piece.columns, piece.height / len(source))
        grey = cv2.mean(stretch)[0]
        image = np.full((self.framing.height, piece.shown), round(grey), np.uint8)
        paste(image, stretch, 0, -piece.top)
        if piece.phase:
            echoes = image - np.float32(grey)
            # In PyTorch, as NumPy's own threads would compete with the network's.
            quadrature = (torch.from_numpy(quarter_turn(len(image))) @ torch.from_numpy(echoes)).numpy()
            turned = math.cos(piece.phase) * echoes + math.sin(piece.phase) * quadrature
            image = (turned * piece.gain + grey + piece.brightness).round().clip(0, 255).astype(np.uint8)
        else:
            image = change_grey_levels(image, piece.gain, grey * (1 - piece.gain) + piece.brightness)
        return image[:, ::-1] if piece.flipped else image


def _random_start(last: int, length: int, random: np.random.Generator) -> int:
    """Where a window of `length` starts, from 0 to `last`. Overshooting gives both ends their fair share."""
    return min(max(round(random.uniform(-length / 4, last + length / 4)), 0), last)
