"""How a network is trained, and for how long. The values are in `conf/recipe` and `conf/budget`."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gpr_lightning.settings.base import Settings
from gpr_lightning.settings.framing import Scale, Side
from gpr_lightning.settings.model_base import Optimizer


class StripRecipe(Settings):
    """Crops of one fixed scale. What is None, the boxes and the model decide."""

    name: Literal["strip"]
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    optimizer: Optimizer | None = None
    warmup: float = Field(ge=0, lt=1)
    average_over: float = Field(ge=0, le=1)
    objectness_gain: PositiveFloat
    anchor_class_gain: PositiveFloat
    scale: tuple[Scale, Scale] | None
    crop: tuple[Side, Side] | None
    stretch_across: float = Field(ge=0, le=1)
    stretch_down: float = Field(ge=0, le=1)
    shift_down: float = Field(ge=0, le=32)
    contrast: float = Field(ge=0, le=2)
    brightness: float = Field(ge=0, le=64)
    other_radar: float | None = Field(default=None, ge=0, le=1)


class PaperRecipe(Settings):
    """The protocol of the paper that the model belongs to. Where `epochs` is None, that paper decides."""

    name: Literal["paper"]
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    image_size: Side
    epochs: PositiveInt | None


Recipe = Annotated[StripRecipe | PaperRecipe, Field(discriminator="name")]


class Budget(Settings):
    """At least `samples` training samples and `passes` over the training set. None: the paper's epochs."""

    name: str
    samples: PositiveInt | None
    passes: NonNegativeInt
    validations: PositiveInt
