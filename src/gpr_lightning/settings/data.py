"""Which data a run uses."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat

from gpr_lightning.settings.base import Settings

Scene = Literal["interlayer", "crack_cavity"]


class DataSettings(Settings):
    """A labelled folder if `root` is set, otherwise `images` simulated scans of `scene`."""

    scene: Scene = "interlayer"
    images: int = Field(default=400, ge=10, le=100_000)
    root: Path | None = None
    # Shares of train, val and test, used only where the folder gives no split.
    fractions: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.7, 0.15, 0.15)
