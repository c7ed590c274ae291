"""The networks' switches. Each row of an ablation differs from its baseline only here."""

from typing import Annotated, Literal, Self

import pywt
from pydantic import Field, field_validator, model_validator

from gpr_lightning.settings.base import Settings

LocalBranch = Literal["depthwise", "identity", "absent", "dense"]


class YoloV5Settings(Settings):
    """YOLOv5s, which becomes OEM-HWNet with `fourth_head`, `oem` and `c3wc`."""

    family: Literal["yolov5"]
    channels: Literal[1, 3] = 1
    fourth_head: bool = False
    oem: bool = False
    oem_literal: bool = False
    c3wc: bool = False
    wavelet: str = "haar"
    wavelet_levels: int = Field(default=3, ge=1, le=6)
    fast_haar: bool = True

    @field_validator("wavelet")
    @classmethod
    def _is_discrete_wavelet(cls, name: str) -> str:
        if name not in pywt.wavelist(kind="discrete"):
            raise ValueError("expected a discrete PyWavelets name, such as haar, db2, sym4 or bior2.2")
        return name


class YoloV8Settings(Settings):
    """YOLOv8n, which becomes SESM-YOLO with the paper's A to D: the four switches, in order."""

    family: Literal["yolov8"]
    channels: Literal[1, 3] = 1
    slim_block: bool = False
    ms_fpn: bool = False
    scsa: bool = False
    mpdiou: bool = False
    ms_local: LocalBranch = "depthwise"


ModelSettings = Annotated[YoloV5Settings | YoloV8Settings, Field(discriminator="family")]


class NetworkSpec(Settings):
    """A model's switches, with what it takes from the training data.

    `anchors` are (width, height) in input pixels, three per level and finest level first.
    The network standardises 0–255 pixels with `pixel_mean` and `pixel_std`.
    """

    model: ModelSettings
    classes: int = Field(ge=1, le=1000)
    anchors: tuple[tuple[float, float], ...] = ()
    pixel_mean: float = 0.0
    pixel_std: float = Field(default=255.0, gt=0)

    @model_validator(mode="after")
    def _has_three_anchors_per_level(self) -> Self:
        needed = 3 * len(strides(self.model)) if self.model.family == "yolov5" else 0
        if self.anchors and len(self.anchors) != needed:
            raise ValueError(f"this network takes {needed} anchors")
        return self


def strides(model: ModelSettings) -> tuple[int, ...]:
    """The stride of each detection level, finest first."""
    return (8, 16, 32, 64) if model.family == "yolov5" and model.fourth_head else (8, 16, 32)


def model_name(model: ModelSettings) -> str:
    """The paper's name for the network, or its baseline's with the switches that are on."""
    switches: tuple[str, ...]
    if model.family == "yolov5":
        base, whole, switches = "yolov5s", "oem_hwnet", ("fourth_head", "oem", "c3wc")
    else:
        base, whole, switches = "yolov8n", "sesm_yolo", ("slim_block", "ms_fpn", "scsa", "mpdiou")
    chosen = [switch for switch in switches if getattr(model, switch)]
    return whole if len(chosen) == len(switches) else "+".join([base, *chosen])
