"""`recipe=paper`: each paper's own protocol, with the defaults of its YOLO release where it is silent."""

import math
from typing import NamedTuple

import numpy as np
import torch

from gpr_lightning.data.boxes import box_sizes
from gpr_lightning.data.dataset import Dataset
from gpr_lightning.data.sampling.image_cache import ImageCache
from gpr_lightning.data.sampling.mosaic import Mosaics
from gpr_lightning.models.anchors import anchors_for
from gpr_lightning.models.network import Network
from gpr_lightning.settings.framing import LetterboxFraming
from gpr_lightning.settings.model import NetworkSpec
from gpr_lightning.settings.recipe import PaperRecipe
from gpr_lightning.settings.run import RunSettings
from gpr_lightning.training.plan import Length, Plan, budget_length

NOMINAL_BATCH = 64
MOMENTUM, WARMUP_MOMENTUM = 0.937, 0.8
WARMUP_BIAS_RATE = 0.1
FINAL_RATE_SHARE = 0.01
# Transformers train badly by SGD. This share of the papers' rate is the one of RT-DETR's authors.
ADAMW_RATE_SHARE = 0.01


class Protocol(NamedTuple):
    paper: str
    epochs: int
    cosine: bool
    patience: int
    epochs_without_mosaic: int
    nms_iou: float


PROTOCOLS = {
    "oem_hwnet": Protocol(
        "OEM-HWNet", epochs=200, cosine=True, patience=100, epochs_without_mosaic=0, nms_iou=0.6
    ),
    "sesm_yolo": Protocol(
        "SESM-YOLO", epochs=300, cosine=False, patience=50, epochs_without_mosaic=10, nms_iou=0.7
    ),
}


class PaperPlan(Plan):
    def __init__(self, settings: RunSettings, recipe: PaperRecipe, dataset: Dataset) -> None:
        scans, model, size = dataset.splits["train"], settings.model, recipe.image_size
        self.recipe = recipe
        self.batch_size = recipe.batch_size
        self.uses_adamw = model.family == "rtdetr"
        self.learning_rate = recipe.learning_rate * (ADAMW_RATE_SHARE if self.uses_adamw else 1)
        # The libraries' detectors expect a mean over the batch and a warm-up from zero.
        self.is_yolo = model.head != "library"
        self.protocol = protocol = PROTOCOLS[model.paper]
        self.framing = LetterboxFraming(size=size, nms_iou=protocol.nms_iou)

        self.steps_per_epoch = math.ceil(len(scans) / recipe.batch_size)
        if settings.budget.samples is None:
            self.length = Length(recipe.epochs or protocol.epochs, self.steps_per_epoch)
            self.patience = protocol.patience
        else:
            self.length = budget_length(settings.budget, recipe.batch_size, len(scans))
        self.warmup_steps = max(3 * self.steps_per_epoch, 100)
        self.accumulation = max(round(NOMINAL_BATCH / recipe.batch_size), 1)
        self._update_numbers = self._number_updates()

        # A shorter run ends without mosaics for the same share of its length.
        mosaic_steps = round(self.length.steps * (1 - protocol.epochs_without_mosaic / protocol.epochs))
        self.samples = Mosaics(scans, ImageCache(), size, settings.seed, mosaic_steps * recipe.batch_size)
        sizes = np.concatenate(
            [box_sizes(scan.boxes) * size / max(scan.width, scan.height) for scan in scans]
        )
        anchors = anchors_for(model, sizes, keep_defaults=True)
        self.spec = NetworkSpec(model=model, classes=len(dataset.class_names), anchors=anchors)

    def describe(self) -> str:
        size, optimiser = self.recipe.image_size, "AdamW" if self.uses_adamw else "SGD"
        return (
            f"paper ({self.protocol.paper}): mosaics of {size} × {size}, batch {self.batch_size}, {optimiser}"
        )

    def make_optimizer(self, network: Network, *, fused: bool) -> torch.optim.Optimizer:
        biases: list[torch.Tensor] = []
        norm_scales: list[torch.Tensor] = []
        others: list[torch.Tensor] = []
        for name, parameter in network.named_parameters():
            (biases if name.endswith("bias") else norm_scales if parameter.ndim == 1 else others).append(
                parameter
            )
        decay = self.recipe.weight_decay * self.batch_size * self.accumulation / NOMINAL_BATCH
        groups = [
            {"params": others, "weight_decay": decay, "first_lr": 0.0},
            {"params": norm_scales, "first_lr": 0.0},
            {"params": biases, "first_lr": WARMUP_BIAS_RATE if self.is_yolo else 0.0},
        ]
        if self.uses_adamw:
            return torch.optim.AdamW(groups, lr=self.learning_rate, weight_decay=0, fused=fused)
        return torch.optim.SGD(groups, lr=self.learning_rate, momentum=MOMENTUM, nesterov=True, foreach=True)

    def schedule(self, optimizer: torch.optim.Optimizer, step: int) -> None:
        progress = (step - step % self.steps_per_epoch) / self.length.steps
        remaining = (1 + math.cos(math.pi * progress)) / 2 if self.protocol.cosine else 1 - progress
        rate = self.learning_rate * (FINAL_RATE_SHARE + (1 - FINAL_RATE_SHARE) * remaining)
        for group in optimizer.param_groups:
            group["lr"] = self._warming(step, group["first_lr"], rate)
            if not self.uses_adamw:
                group["momentum"] = self._warming(step, WARMUP_MOMENTUM, MOMENTUM)

    def loss_gain(self, term: str) -> float:
        # YOLO's rate applies to a sum over the batch, not to a mean.
        return self.batch_size if self.is_yolo else 1 / self.accumulation

    def updates_at(self, step: int) -> bool:
        return step in self._update_numbers

    def average_decay(self, step: int) -> float:
        return 0.9999 * (1 - math.exp(-self._update_numbers[step] / 2000))

    def _warming(self, step: int, first: float, last: float) -> float:
        return first + (last - first) * min(step / self.warmup_steps, 1)

    def _number_updates(self) -> dict[int, int]:
        """Each step that updates the weights, with the count of updates so far."""
        numbers: dict[int, int] = {}
        previous = -1
        for step in range(self.length.steps):
            # A round ends with an update, because the resume state holds no gradients.
            ends_round = (step + 1) % self.length.steps_per_round == 0
            if ends_round or step - previous >= round(self._warming(step, 1, self.accumulation)):
                numbers[step], previous = len(numbers) + 1, step
        return numbers
