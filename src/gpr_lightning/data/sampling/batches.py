"""Samples stacked into one device's share of each global batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from gpr_lightning.data.boxes import Sample
from gpr_lightning.data.sampling.crops import Layout


class Samples(Protocol):
    def __getitem__(self, index: int) -> Sample: ...


class Batch(NamedTuple):
    pixels: Tensor  # (batch, 1, height, width) uint8
    boxes: Tensor  # (batch, objects, 4)
    labels: Tensor  # (batch, objects), with -1 for padding


@dataclass(frozen=True)
class Batches(Dataset[Batch]):
    """Indexed by training step. Together, the `ranks` hold exactly the batch that one device would."""

    samples: Samples
    batch_size: int
    rank: int = 0
    ranks: int = 1
    few_shapes: bool = False

    def indices(self, step: int) -> range:
        return range(step * self.batch_size, (step + 1) * self.batch_size)[self.rank :: self.ranks]

    def __getitem__(self, step: int) -> Batch:
        samples = [self.samples[index] for index in self.indices(step)]
        pixels = torch.from_numpy(np.stack([sample.image for sample in samples])[:, None])
        return Batch(pixels, *padded_objects(samples, few_shapes=self.few_shapes))


def padded_objects(samples: Sequence[Sample | Layout], *, few_shapes: bool) -> tuple[Tensor, Tensor]:
    """A batch's boxes and labels. `few_shapes` pads to 16, 64, 256 and so on, as each shape is compiled."""
    objects = max(1, *(len(sample.labels) for sample in samples))
    if few_shapes:
        objects = next(4**power for power in count(2) if 4**power >= objects)
    boxes = np.tile(np.array([0, 0, 1, 1], np.float32), (len(samples), objects, 1))
    labels = np.full((len(samples), objects), -1, np.int64)
    for row, sample in enumerate(samples):
        boxes[row, : len(sample.labels)] = sample.boxes
        labels[row, : len(sample.labels)] = sample.labels
    return torch.from_numpy(boxes), torch.from_numpy(labels)
