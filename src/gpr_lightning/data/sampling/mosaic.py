"""Training samples of the papers' recipe: mosaics of four whole scans, scaled and shifted at random."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from gpr_lightning.data.boxes import (
    LETTERBOX_GREY,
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


class Mosaics:
    """Square samples of side `size`. From index `plain_from` on, each shows one scan instead of four."""

    def __init__(
        self, scans: Sequence[Scan], images: ImageCache, size: int, seed: int, plain_from: int
    ) -> None:
        self.scans, self.images, self.size, self.seed, self.plain_from = scans, images, size, seed, plain_from

    def __getitem__(self, index: int) -> Sample:
        random = np.random.default_rng([self.seed, index])
        epoch, position = divmod(index, len(self.scans))
        chosen = [_shuffled(len(self.scans), self.seed, epoch)[position]]
        if index < self.plain_from:
            chosen = random.permutation([*chosen, *random.integers(len(self.scans), size=3)]).tolist()
        image, boxes, labels = self._zoom_and_shift(
            self._arrange([self.scans[i] for i in chosen], random), random
        )
        sample = Sample(change_grey_levels(image, random.uniform(0.6, 1.4)), boxes, labels)
        return flip(sample) if random.random() < 0.5 else sample

    def _arrange(self, scans: list[Scan], random: np.random.Generator) -> Sample:
        """Four scans that meet at a random point of a canvas twice the size, or one in its middle."""
        side = 2 * self.size
        canvas = np.full((side, side), LETTERBOX_GREY, np.uint8)
        if len(scans) == 1:
            point, corners = (self.size, self.size), [(0.5, 0.5)]
        else:
            point = tuple(random.integers(side // 4, 3 * side // 4, size=2))
            corners = [(1, 1), (0, 1), (1, 0), (0, 0)]
        boxes = []
        for scan, (across, down) in zip(scans, corners, strict=True):
            scale = self.size / max(scan.width, scan.height)
            image, factors = resize(self.images.read(scan), scale, scale)
            left, top = int(point[0] - across * image.shape[1]), int(point[1] - down * image.shape[0])
            paste(canvas, image, left, top)
            boxes.append(clip_boxes(shift_boxes(scan.boxes * factors, left, top), side, side))
        return Sample(canvas, np.concatenate(boxes), np.concatenate([scan.labels for scan in scans]))

    def _zoom_and_shift(self, canvas: Sample, random: np.random.Generator) -> Sample:
        zoom = float(random.uniform(0.5, 1.5))
        across, down = (random.uniform(0.4, 0.6, size=2) - zoom) * self.size
        # OpenCV maps pixel centres, whereas boxes are measured from pixel corners.
        to_centres = (zoom - 1) / 2
        matrix = np.array([[zoom, 0, across + to_centres], [0, zoom, down + to_centres]])
        image = cv2.warpAffine(canvas.image, matrix, (self.size, self.size), borderValue=(LETTERBOX_GREY,))

        whole = shift_boxes(canvas.boxes * zoom, across, down)
        boxes = clip_boxes(whole, self.size, self.size)
        sizes = box_sizes(boxes)
        kept = (
            (sizes.min(axis=1) > 2)
            & (sizes.max(axis=1) < 100 * sizes.min(axis=1))
            & (sizes.prod(axis=1) > 0.1 * box_sizes(whole).prod(axis=1))
        )
        return Sample(image, boxes[kept], canvas.labels[kept])


@lru_cache(maxsize=2)
def _shuffled(count: int, seed: int, epoch: int) -> list[int]:
    return np.random.default_rng([seed, epoch, count]).permutation(count).tolist()
