"""The report's radargrams, as JPEG strips that wait in a temporary file while the survey streams past."""

import os
from typing import IO, NamedTuple

import cv2
import numpy as np

from gpr_lightning.data.boxes import resize

STRIP_WIDTH, MAX_HEIGHT = 2048, 512
JPEG_QUALITY = 60


class Strip(NamedTuple):
    start: int  # columns of the whole image
    stop: int
    offset: int  # bytes in the spool
    size: int

    def read(self, spool: IO[bytes]) -> bytes:
        spool.seek(self.offset)
        return spool.read(self.size)


class StripWriter:
    """Takes an image's columns from left to right, repeats allowed, and keeps them at most `budget` wide."""

    def __init__(self, spool: IO[bytes], width: int, budget: float) -> None:
        self.strips: list[Strip] = []
        self._spool, self._across = spool, min(1.0, budget / width)

    def add(self, start: int, pixels: np.ndarray) -> None:
        done, step = self.strips[-1].stop if self.strips else 0, round(STRIP_WIDTH / self._across)
        for left in range(done, start + pixels.shape[1], step):
            part = pixels[:, left - start :][:, :step]
            small, _ = resize(part, self._across, min(1.0, MAX_HEIGHT / len(part)))
            jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
            self.strips.append(Strip(left, left + part.shape[1], self._spool.seek(0, os.SEEK_END), len(jpeg)))
            self._spool.write(jpeg)
