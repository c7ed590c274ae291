"""Decoded training images, kept in memory up to a fixed size."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.images import read_image

CAPACITY_BYTES = 2**30
_SCANS_FOR_STATISTICS = 200


class ImageCache:
    """Samples are drawn at random, so keeping the first images read is as good as any eviction rule."""

    def __init__(self) -> None:
        self._images: dict[Path, np.ndarray] = {}
        self._bytes = 0

    def read(self, scan: Scan) -> np.ndarray:
        image = self._images.get(scan.path)
        if image is None:
            image = read_image(scan.path)
            if self._bytes + image.nbytes <= CAPACITY_BYTES:
                self._images[scan.path] = image
                self._bytes += image.nbytes
        return image

    def pixel_statistics(self, scans: Sequence[Scan]) -> tuple[float, float]:
        """The mean grey level of a typical scan, and the deviation about it."""
        spread_out = scans[:: max(1, len(scans) // _SCANS_FOR_STATISTICS)]
        mean, deviation = np.mean([cv2.meanStdDev(self.read(scan)) for scan in spread_out], axis=0).ravel()
        return round(float(mean), 2), max(round(float(deviation), 2), 1.0)
