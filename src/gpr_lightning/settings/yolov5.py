"""The switches of YOLOv5s and OEM-HWNet."""

from typing import Literal, Self

import pywt
from pydantic import Field, field_validator, model_validator

from gpr_lightning.settings.model_base import HeadKind, NetworkSettings, Paper

OemNormalisation = Literal["min_max", "fraction", "standard"]
OemSoftmax = Literal["map", "rows", "none"]


class YoloV5Settings(NetworkSettings):
    """YOLOv5s, which becomes OEM-HWNet with `fourth_head`, `oem` and `c3wc`."""

    family: Literal["yolov5"]
    paper: Paper = "oem_hwnet"
    fourth_head: bool = False
    oem: bool = False
    oem_literal: bool = False
    oem_normalisation: OemNormalisation = "min_max"
    oem_softmax: OemSoftmax = "map"
    oem_top_level: bool = True
    oem_wrong_image: bool = False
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

    @model_validator(mode="after")
    def _literal_has_a_softmax(self) -> Self:
        if self.oem_literal and self.oem_softmax == "none":
            raise ValueError("model.oem_literal keeps the softmax's sum of 1, so it needs a softmax")
        return self

    @property
    def title(self) -> str:
        chosen = [switch for switch in ("fourth_head", "oem", "c3wc") if getattr(self, switch)]
        return "oem_hwnet" if len(chosen) == 3 else "+".join(["yolov5s", *chosen])

    @property
    def head(self) -> HeadKind:
        return "anchor"

    @property
    def strides(self) -> tuple[int, ...]:
        return (8, 16, 32, 64) if self.fourth_head else (8, 16, 32)
