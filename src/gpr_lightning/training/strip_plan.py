"""`recipe=strip`: fixed-scale crops, AdamW or Muon, a short warm-up and a cosine."""

import math

import torch

from gpr_lightning.data.dataset import Dataset
from gpr_lightning.data.sampling.crops import StripCrops
from gpr_lightning.data.sampling.image_cache import ImageCache
from gpr_lightning.data.sampling.strip_framing import choose_framing
from gpr_lightning.models.anchor_free_head import AnchorFreeHead
from gpr_lightning.models.anchors import anchors_for
from gpr_lightning.models.network import Network
from gpr_lightning.settings.framing import StripFraming
from gpr_lightning.settings.model import NetworkSpec
from gpr_lightning.settings.recipe import StripRecipe
from gpr_lightning.settings.run import RunSettings
from gpr_lightning.training.muon import MuonAdamW, muon_kernels
from gpr_lightning.training.plan import Plan, all_box_sizes, budget_length

# Neighbouring steps add little to an average, and visiting every weight is not free.
STEPS_PER_AVERAGING = 4
# Muon's steps are far smaller than AdamW's at the same rate.
MUON_RATE_FACTOR = 10


class StripPlan(Plan):
    framing: StripFraming

    def __init__(self, settings: RunSettings, recipe: StripRecipe, dataset: Dataset) -> None:
        scans, images, model = dataset.splits["train"], ImageCache(), settings.model
        self.recipe = recipe
        self.batch_size = recipe.batch_size
        self.learning_rate = recipe.learning_rate * model.rate_factor
        self.muon_rate = MUON_RATE_FACTOR * self.learning_rate
        self.uses_muon = (recipe.optimizer or model.habits.optimizer) == "muon"
        self.framing = framing = choose_framing(scans, recipe.scale, recipe.crop, model.habits)
        self.samples = crops = StripCrops(scans, images, framing, recipe, settings.seed, model.habits)
        self.length = budget_length(settings.budget, recipe.batch_size, crops.samples_per_pass)

        sizes = all_box_sizes(scans) * (framing.scale_across, framing.scale_down)
        sizes = sizes.clip(max=(framing.width, framing.height))
        mean, deviation = images.pixel_statistics(scans)
        self.spec = NetworkSpec(
            model=model,
            classes=len(dataset.class_names),
            anchors=anchors_for(model, sizes, keep_defaults=False),
            pixel_mean=mean,
            pixel_std=deviation,
        )

    def fresh_network(self) -> Network:
        network = super().fresh_network()
        for head in network.children():
            if isinstance(head, AnchorFreeHead):
                head.favour_small_boxes()
        return network

    def describe(self) -> str:
        framing = self.framing
        muon = f"Muon at {self.muon_rate:.2g} and " if self.uses_muon else ""
        return (
            f"strip: scale {framing.scale_across:.2f} across × {framing.scale_down:.2f} down, "
            f"crops of {framing.width} × {framing.height}, batch {self.batch_size}, "
            f"{muon}AdamW at {self.learning_rate:.2g}"
        )

    def make_optimizer(self, network: Network, *, fused: bool) -> torch.optim.Optimizer:
        orthogonal = muon_kernels(network) if self.uses_muon else []
        taken, decay = set(orthogonal), self.recipe.weight_decay
        kernels: list[torch.Tensor] = []
        others: list[torch.Tensor] = []
        for name, parameter in network.named_parameters():
            if parameter not in taken:
                (kernels if name.endswith("weight") and parameter.ndim > 1 else others).append(parameter)
        groups = [{"params": kernels, "weight_decay": decay}, {"params": others, "weight_decay": 0}]
        if orthogonal:
            groups.append({"params": orthogonal, "weight_decay": decay, "muon": True})
        return MuonAdamW(groups, lr=self.learning_rate, fused=fused)

    def schedule(self, optimizer: torch.optim.Optimizer, step: int) -> None:
        warmup = math.ceil(self.recipe.warmup * self.length.steps)
        if step < warmup:
            factor = (step + 1) / warmup
        else:
            factor = (1 + math.cos(math.pi * (step - warmup) / (self.length.steps - warmup))) / 2
        for group in optimizer.param_groups:
            group["lr"] = (self.muon_rate if group.get("muon") else self.learning_rate) * factor

    def loss_gain(self, term: str) -> float:
        if self.spec.model.head != "anchor":
            return 1.0
        return {"objectness": self.recipe.objectness_gain, "class": self.recipe.anchor_class_gain}.get(
            term, 1.0
        )

    def average_decay(self, step: int) -> float:
        done = step + 1
        if done % STEPS_PER_AVERAGING and done % self.length.steps_per_round:
            return 1.0
        memory = self.recipe.average_over * done
        return max(0.0, 1 - STEPS_PER_AVERAGING / memory) if memory else 0.0
