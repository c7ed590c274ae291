"""Which data a run uses."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, StringConstraints, field_validator, model_validator

from gpr_lightning.settings.base import Settings

Scene = Literal["interlayer", "crack_cavity"]
# Numbers count as names, because unnamed YOLO classes are called 0, 1 and so on.
ClassName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), Field(coerce_numbers_to_str=True)
]


class DataSettings(Settings):
    """A labelled folder if `root` is set, otherwise `images` simulated scans of `scene`."""

    scene: Scene = "interlayer"
    images: int = Field(default=400, ge=10, le=100_000)
    root: Path | None = None
    # Shares of train, val and test, used only where the folder gives no split.
    fractions: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.7, 0.15, 0.15)
    # Old class name to new. Classes that get the same name are merged.
    rename: dict[ClassName, ClassName] = Field(default_factory=dict)
    # A CSV file with the columns `image` and `group`. A group is never divided between splits.
    groups: Path | None = None
    # Images in whose paths this regular expression finds the same text are a group too.
    group_pattern: str | None = None
    # Use a given split as it is, copies included, to compare with figures published on it.
    keep_leaks: bool = False
    # In a given split, treat separate passes over the same ground like copies.
    drop_repeats: bool = False
    # Cross-validation: all images are divided into `folds` parts, and a job tests on part `fold`, from 0.
    folds: int | None = Field(default=None, ge=2, le=100)
    fold: NonNegativeInt | None = None

    def at_fold(self, fold: int) -> Self:
        """Without cross-validation, the same settings."""
        return self.model_copy(update={"fold": fold}) if self.folds else self

    @field_validator("group_pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        if self.fold is not None and self.fold >= (self.folds or 0):
            raise ValueError("data.fold counts from 0 and must be less than data.folds")
        if self.folds and self.keep_leaks:
            raise ValueError("data.folds replaces the given split, so leave out data.keep_leaks")
        return self
