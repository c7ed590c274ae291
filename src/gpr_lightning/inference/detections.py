"""The boxes found in one image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Detections:
    """`boxes` is (n, 4): left, top, right, bottom in pixels. `labels` index the model's class names."""

    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.labels for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, selection: np.ndarray | slice) -> Self:
        return type(self)(**{name: values[selection] for name, values in vars(self).items()})

    def with_boxes(self, boxes: np.ndarray) -> Self:
        return replace(self, boxes=boxes)

    def best_first(self) -> Self:
        return self[np.argsort(-self.scores, kind="stable")]
