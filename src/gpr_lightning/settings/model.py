"""Any network's settings. Each row of an ablation differs from its baseline only here."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from gpr_lightning.settings.base import Settings
from gpr_lightning.settings.baselines import (
    PluginSettings,
    RtDetrSettings,
    TorchvisionSettings,
    YoloBaselineSettings,
)
from gpr_lightning.settings.gpr_net import GprNetSettings
from gpr_lightning.settings.yolov5 import YoloV5Settings
from gpr_lightning.settings.yolov8 import YoloV8Settings

ModelSettings = Annotated[
    GprNetSettings
    | YoloV5Settings
    | YoloV8Settings
    | YoloBaselineSettings
    | TorchvisionSettings
    | RtDetrSettings
    | PluginSettings,
    Field(discriminator="family"),
]
# Settings that leave the meaning of every weight as it is.
FREE_WHEN_FINE_TUNING = {"mpdiou", "fast_haar", "mirror", "paper", "rate_factor"}


class NetworkSpec(Settings):
    """A model's switches, with what it takes from the training data.

    `anchors` are (width, height) in input pixels, finest level first.
    The network standardises 0–255 pixels with `pixel_mean` and `pixel_std`.
    """

    model: ModelSettings
    classes: int = Field(ge=1, le=1000)
    anchors: tuple[tuple[float, float], ...] = ()
    pixel_mean: float = 0.0
    pixel_std: float = Field(default=255.0, gt=0)

    @model_validator(mode="after")
    def _has_anchors_for_every_level(self) -> Self:
        needed = sum(self.model.anchors_per_level)
        if self.anchors and len(self.anchors) != needed:
            raise ValueError(f"this network takes {needed} anchors")
        return self


def model_name(model: ModelSettings) -> str:
    """The network's usual name, or its baseline's with the switches that are on."""
    return model.title
