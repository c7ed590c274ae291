"""What a recipe decides for one model and dataset: samples, length, optimiser and schedule.

Every decision is a function of the step, so a resumed run needs no further state from here.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.sampling.batches import Batches, Samples
from gpr_lightning.models.libraries.imagenet import imagenet_weights, start_from
from gpr_lightning.models.network import Network, build_network
from gpr_lightning.models.yolo_networks import OemNetwork
from gpr_lightning.settings.framing import Framing
from gpr_lightning.settings.model import NetworkSpec
from gpr_lightning.settings.recipe import Budget


class Length(NamedTuple):
    """A round is the training between two validations. Lightning calls it an epoch."""

    rounds: int
    steps_per_round: int

    @property
    def steps(self) -> int:
        return self.rounds * self.steps_per_round


def budget_length(budget: Budget, batch_size: int, samples_per_pass: int) -> Length:
    assert budget.samples is not None
    steps = math.ceil(max(budget.samples, budget.passes * samples_per_pass) / batch_size)
    rounds = min(budget.validations, steps)
    return Length(rounds, math.ceil(steps / rounds))


def all_box_sizes(scans: Sequence[Scan]) -> np.ndarray:
    """(n, 2) widths and heights in the images' own pixels."""
    return np.concatenate([scan.boxes[:, 2:] - scan.boxes[:, :2] for scan in scans])


class Plan(ABC):
    spec: NetworkSpec
    framing: Framing
    samples: Samples
    batch_size: int
    length: Length
    # Rounds without a better validation score after which training stops.
    patience: int | None = None

    def fresh_network(self) -> Network:
        network = build_network(self.spec)
        if isinstance(network, OemNetwork) and network.other_masks is not None:
            network.other_masks.remember(Batches(self.samples, len(network.other_masks.masks))[0].pixels)
        if self.spec.model.family == "torchvision" and self.spec.model.imagenet:
            start_from(network, imagenet_weights())
        return network

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def make_optimizer(self, network: Network, *, fused: bool) -> torch.optim.Optimizer: ...

    @abstractmethod
    def schedule(self, optimizer: torch.optim.Optimizer, step: int) -> None:
        """Set the optimiser's rates for this step."""

    @abstractmethod
    def loss_gain(self, term: str) -> float: ...

    @abstractmethod
    def average_decay(self, step: int) -> float:
        """How much of the weight average survives this step; 1 leaves it alone."""

    def updates_at(self, step: int) -> bool:
        """Whether the optimiser steps now, rather than letting the gradients add up."""
        return True
