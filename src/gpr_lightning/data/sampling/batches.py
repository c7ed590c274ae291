"""Samples stacked into one device's share of each global batch."""

from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from gpr_lightning.data.boxes import Sample


class Samples(Protocol):
    def __getitem__(self, index: int) -> Sample: ...


class Batch(NamedTuple):
    pixels: Tensor  # (batch, 1, height, width) uint8
    boxes: Tensor  # (batch, objects, 4)
    labels: Tensor  # (batch, objects), with -1 for padding


class Batches(Dataset[Batch]):
    """Indexed by training step. Together, the `ranks` hold exactly the batch that one device would."""

    def __init__(self, samples: Samples, batch_size: int, rank: int = 0, ranks: int = 1) -> None:
        self.samples, self.batch_size, self.rank, self.ranks = samples, batch_size, rank, ranks

    def __getitem__(self, step: int) -> Batch:
        indices = range(step * self.batch_size, (step + 1) * self.batch_size)
        return collate([self.samples[index] for index in indices[self.rank :: self.ranks]])


def collate(samples: list[Sample]) -> Batch:
    objects = max(1, *(len(sample.labels) for sample in samples))
    boxes = np.tile(np.array([0, 0, 1, 1], np.float32), (len(samples), objects, 1))
    labels = np.full((len(samples), objects), -1, np.int64)
    for row, sample in enumerate(samples):
        boxes[row, : len(sample.labels)] = sample.boxes
        labels[row, : len(sample.labels)] = sample.labels
    pixels = np.stack([sample.image for sample in samples])[:, None]
    return Batch(torch.from_numpy(pixels), torch.from_numpy(boxes), torch.from_numpy(labels))
