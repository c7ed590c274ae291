"""The one LightningModule, which trains any network by any plan."""

import copy
import math
import time
from collections import defaultdict
from typing import Any

import numpy as np
import torch
from lightning import LightningModule
from torch import Tensor, distributed

from gpr_lightning.data.dataset import Dataset
from gpr_lightning.data.sampling.batches import Batch
from gpr_lightning.errors import UserError
from gpr_lightning.evaluation.scores import score
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.pipeline import TorchRunner
from gpr_lightning.inference.streaming import find_boxes
from gpr_lightning.models.network import Network
from gpr_lightning.models.targets import Targets
from gpr_lightning.training.compilation import Losses
from gpr_lightning.training.plan import Plan
from gpr_lightning.training.record import Record

MAX_GRADIENT_NORM = 10.0
# Reading a loss makes the host wait for the GPU, so losses are read in groups.
STEPS_PER_LOG = 25


class DetectorModule(LightningModule):
    """Trains `network`. Its moving `average` is what gets validated, kept and tested."""

    def __init__(self, network: Network, plan: Plan, dataset: Dataset, losses: Losses | None = None) -> None:
        super().__init__()
        # The papers sum gradients over a number of batches that changes during warm-up.
        self.automatic_optimization = False
        self.network, self._losses = network, losses or network.losses
        self.average = copy.deepcopy(network).requires_grad_(False)
        self.plan, self.dataset = plan, dataset
        self.record = Record()
        self._seed = torch.initial_seed()
        self.test_scores: dict[str, Any] = {}
        self.test_predictions: list[Detections] = []
        self._unlogged: defaultdict[str, list[Tensor]] = defaultdict(list)
        self._predictions: dict[int, Detections] = {}
        self._folded: list[Network] = []  # in a list, so that it is no part of the module's state

    def configure_optimizers(self) -> torch.optim.Optimizer:
        # A fused optimiser unscales float16 gradients itself, too late for clipping them.
        return self.plan.make_optimizer(self.network, fused=self.trainer.precision != "16-mixed")

    def on_train_start(self) -> None:
        self._current_values, self._average_values = _float_state(self.network), _float_state(self.average)

    def on_train_epoch_start(self) -> None:
        self._round_started = time.perf_counter()

    def training_step(self, batch: Batch, batch_index: int) -> None:
        step = self.record.steps_done
        if self.network.draws_at_random:  # so that a resumed run draws the same numbers
            torch.manual_seed(hash((self._seed, step, self.global_rank)))
        mask = self.network.prior(batch.pixels)
        terms = self._losses(batch.pixels, mask, Targets(batch.boxes, batch.labels))
        with torch.autocast(self.device.type, enabled=False):
            self.manual_backward(
                torch.stack([self.plan.loss_gain(name) * terms[name] for name in terms]).sum()
            )
            if self.plan.updates_at(step):
                self._update_weights(step)

        for name, term in terms.items():
            self._unlogged[f"train/{name}_loss"].append(term.detach())
        if mask is not None:
            coverage = mask.mean(dim=(1, 2, 3))
            self._unlogged["train/mask_coverage"].append(coverage.mean())
            self._unlogged["train/mask_empty_or_full"].append((coverage % 1 == 0).float().mean())
        self.record.steps_done += 1
        if (batch_index + 1) % STEPS_PER_LOG == 0 or self.trainer.is_last_batch:
            self._log_training()

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
        torch.nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM, foreach=True)

    def _update_weights(self, step: int) -> None:
        optimizer = self.optimizers()
        assert isinstance(optimizer, torch.optim.Optimizer)
        self.plan.schedule(optimizer, step)
        optimizer.step()
        optimizer.zero_grad()
        if (decay := self.plan.average_decay(step)) < 1:
            torch._foreach_lerp_(self._average_values, self._current_values, 1 - decay)

    def _log_training(self) -> None:
        means = torch.stack([torch.stack(values).mean() for values in self._unlogged.values()])
        row = dict(zip(self._unlogged, self.trainer.strategy.reduce(means).tolist(), strict=True))
        self._unlogged.clear()
        if not all(map(math.isfinite, row.values())):
            raise self._diverged()
        self._log_row(row | {"train/learning_rate": self.trainer.optimizers[0].param_groups[0]["lr"]})

    def _log_row(self, row: dict[str, float]) -> None:
        self.record.history.append({"samples": self.record.steps_done * self.plan.batch_size} | row)

    def _diverged(self) -> UserError:
        return UserError(
            f"The loss or the weights stopped being finite by step {self.record.steps_done}. "
            "Any resume state is from before that. "
            "Lower recipe.learning_rate, or set trainer.precision=float32."
        )

    def on_validation_epoch_start(self) -> None:
        if not torch.stack(torch._foreach_norm(self._current_values)).isfinite().all():
            raise self._diverged()
        self._folded = [self.average.folded()]

    def validation_step(self, batch: list[tuple[int, np.ndarray]], batch_index: int) -> None:
        indices, images = zip(*batch, strict=True)
        found = find_boxes(TorchRunner(self._folded[0]), self.plan.framing, images)
        self._predictions.update(zip(indices, found, strict=True))

    def on_validation_epoch_end(self) -> None:
        record = self.record
        scores = score(self._gather(), self.dataset.splits["val"], self.dataset.class_names, threshold=None)
        self._log_row({f"val/{name}": value for name, value in scores.items() if isinstance(value, float)})
        record.rounds_since_best += 1
        if record.is_new_best(scores):
            record.best_scores, record.rounds_since_best = scores, 0
            record.best_weights = {
                name: value.to("cpu", copy=True) for name, value in self.average.state_dict().items()
            }
        record.train_seconds += time.perf_counter() - self._round_started
        self._stop_if_stalled()

    def on_test_epoch_start(self) -> None:
        self.average.load_state_dict(self.record.best_weights)
        self._folded = [self.average.folded()]

    def test_step(self, batch: list[tuple[int, np.ndarray]], batch_index: int) -> None:
        self.validation_step(batch, batch_index)

    def on_test_epoch_end(self) -> None:
        self.test_predictions = self._gather()
        threshold = self.record.best_scores["threshold"]
        self.test_scores = score(
            self.test_predictions, self.dataset.splits["test"], self.dataset.class_names, threshold
        )

    def _gather(self) -> list[Detections]:
        """Every image's detections, once each and in the split's order, from whichever process made them."""
        shares = [self._predictions] * self.trainer.world_size
        if distributed.is_initialized():
            distributed.all_gather_object(shares, self._predictions)
        self._predictions, self._folded = {}, []
        by_index = {index: found for share in shares for index, found in share.items()}
        return [by_index[index] for index in sorted(by_index)]

    def _stop_if_stalled(self) -> None:
        if self.plan.patience is not None and self.record.rounds_since_best >= self.plan.patience:
            self.trainer.should_stop = True

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["record"] = vars(self.record)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.record = Record(**checkpoint["record"])
        self._stop_if_stalled()


def _float_state(network: Network) -> list[Tensor]:
    """The weights and batch-norm statistics, sharing the network's memory."""
    return [value for value in network.state_dict().values() if value.is_floating_point()]
