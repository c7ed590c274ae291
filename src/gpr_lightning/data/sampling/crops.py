"""Training samples of the strip recipe: augmented crops at one scale, with short scans joined end to end."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from gpr_lightning.data.boxes import (
    Sample,
    box_sizes,
    change_grey_levels,
    clip_boxes,
    flip,
    paste,
    resize,
    shift_boxes,
)
from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.sampling.image_cache import ImageCache
from gpr_lightning.data.sampling.strip_framing import MEDIAN_BOX_WIDTH
from gpr_lightning.settings.framing import StripFraming
from gpr_lightning.settings.recipe import StripRecipe

# A cut box stays a target if this share of each side is left.
MIN_VISIBLE_SHARE = 0.35


class StripCrops:
    """Sample `index` depends only on the seed, so neither resuming nor the number of devices changes it."""

    def __init__(
        self, scans: Sequence[Scan], images: ImageCache, framing: StripFraming, recipe: StripRecipe, seed: int
    ) -> None:
        self.scans, self.images, self.framing, self.recipe, self.seed = scans, images, framing, recipe, seed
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
        random = np.random.default_rng([self.seed, index])
        images, boxes, labels = [], [], []
        filled = 0
        while filled < self.framing.width:
            scan = self.scans[int(np.searchsorted(self._cumulative_share[:-1], random.random()))]
            piece = self._piece(scan, self.framing.width - filled, random)
            images.append(piece.image)
            boxes.append(shift_boxes(piece.boxes, filled, 0))
            labels.append(piece.labels)
            filled += piece.image.shape[1]
        return Sample(np.hstack(images), np.concatenate(boxes), np.concatenate(labels))

    def _piece(self, scan: Scan, room: int, random: np.random.Generator) -> Sample:
        """A stretch of `scan` as high as the crop and at most `room` pixels wide."""
        recipe, framing = self.recipe, self.framing
        across = framing.scale_across * math.exp(random.uniform(-1, 1) * recipe.stretch_across)
        down = framing.scale_down * math.exp(random.uniform(-1, 1) * recipe.stretch_down)

        columns = min(math.ceil(room / across), scan.width)
        first = _random_start(scan.width - columns, columns, random)
        stretch, factors = resize(self.images.read(scan)[:, first : first + columns], across, down)

        # Time zero stays near the top, unless the scan is taller than a crop even without the stretch.
        too_tall = round(scan.height * framing.scale_down) > framing.height
        top = _random_start(max(len(stretch) - framing.height, 0), framing.height, random) if too_tall else 0
        top += round(random.uniform(-1, 1) * recipe.shift_down)
        grey = cv2.mean(stretch)[0]
        image = np.full((framing.height, min(stretch.shape[1], room)), round(grey), np.uint8)
        paste(image, stretch, 0, -top)

        # The gain is positive: polarity is what tells air from water.
        gain = math.exp(random.uniform(-1, 1) * recipe.contrast)
        image = change_grey_levels(image, gain, grey * (1 - gain) + random.uniform(-1, 1) * recipe.brightness)

        whole = shift_boxes(shift_boxes(scan.boxes, -first, 0) * factors, 0, -top)
        boxes = clip_boxes(whole, image.shape[1], framing.height)
        needed = MIN_VISIBLE_SHARE * box_sizes(whole)
        # Any fair stretch of a very long defect looks like a defect, whatever its share.
        needed[:, 0] = needed[:, 0].clip(max=MEDIAN_BOX_WIDTH)
        kept = (box_sizes(boxes) >= needed).all(axis=1)
        piece = Sample(image, boxes[kept], scan.labels[kept])
        return flip(piece) if random.random() < 0.5 else piece


def _random_start(last: int, length: int, random: np.random.Generator) -> int:
    """Where a window of `length` starts, from 0 to `last`. Overshooting gives both ends their fair share."""
    return min(max(round(random.uniform(-length / 4, last + length / 4)), 0), last)
