"""The boxes found in one image."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Detections:
    """`boxes` is (n, 4): left, top, right, bottom in pixels. `labels` index the model's class names."""

    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, selection: np.ndarray | slice) -> Self:
        return type(self)(self.boxes[selection], self.scores[selection], self.labels[selection])
