"""Everything that describes one training run."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from gpr_lightning.settings.base import Settings
from gpr_lightning.settings.data import DataSettings
from gpr_lightning.settings.model import ModelSettings
from gpr_lightning.settings.recipe import Budget, Recipe


class TrainerSettings(Settings):
    accelerator: Literal["auto", "cpu", "cuda"]
    devices: PositiveInt  # per node
    nodes: PositiveInt = 1  # only a launcher can provide more
    precision: Literal["auto", "float32", "bfloat16", "float16"]
    workers: NonNegativeInt | None
    device_data: bool | None = None  # None: on a GPU, if the scans fit
    compile: bool = False


class WandbSettings(Settings):
    mode: Literal["offline", "online", "disabled"]
    project: str
    entity: str | None


class RunSettings(Settings):
    model: ModelSettings
    data: DataSettings
    recipe: Recipe
    budget: Budget
    seed: int = Field(ge=0, lt=2**32)
    init: Path | None
    figures: bool = True
    trainer: TrainerSettings
    wandb: WandbSettings

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        batch, devices = self.recipe.batch_size, self.trainer.devices * self.trainer.nodes
        if batch % devices:
            raise ValueError(
                f"the batch of {batch} cannot be shared evenly among {devices} devices: "
                "make recipe.batch_size a multiple of trainer.devices"
                + " times hydra.launcher.nodes"
                * (self.trainer.nodes > 1)
            )
        if batch < 2:
            raise ValueError("batch norm needs a recipe.batch_size of at least 2")
        if self.recipe.name == "strip" and self.budget.samples is None:
            raise ValueError("budget=paper counts the papers' epochs, so it needs recipe=paper")
        if self.recipe.name == "strip" and self.recipe.optimizer == "muon" and self.model.head == "library":
            raise ValueError("recipe.optimizer=muon is for GPR-Net and the YOLO networks: leave it out")
        if self.recipe.name == "paper" and self.recipe.epochs and self.budget.samples:
            raise ValueError("recipe.epochs and budget both set the length: give only one")
        return self
