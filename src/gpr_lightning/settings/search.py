"""A search for the settings with the best validation score."""

from typing import Literal, NamedTuple

from pydantic import Field, NonNegativeInt

from gpr_lightning.settings.base import Settings


class SearchSettings(Settings):
    trials: int = Field(ge=1, le=1000)
    # Trials that are proposed, and handed to the launcher, together.
    parallel: int = Field(ge=1, le=1000)
    random_trials: NonNegativeInt
    metric: Literal["map50", "map50_95", "f1"]
    seed: int = Field(ge=0, lt=2**31)
    # Hydra's sweeps, such as `recipe.learning_rate=tag(log, interval(0.001, 0.01))`.
    space: tuple[str, ...]


class Interval(NamedTuple):
    low: float
    high: float
    log: bool
    whole: bool


# For each setting, an interval or its choices as they are typed.
Space = dict[str, Interval | list[str]]
