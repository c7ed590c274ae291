"""The switches of YOLOv8n, SESM-YOLO and the modules that its paper compares."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gpr_lightning.settings.model_base import PLUGIN_PREFIX, NetworkSettings

LocalBranch = Literal["depthwise", "identity", "absent", "dense"]


def _one_of(*built_in: str) -> AfterValidator:
    def check(name: str) -> str:
        if name not in built_in and not re.fullmatch(PLUGIN_PREFIX + r"\w{1,50}", name):
            raise ValueError(f"expected {', '.join(built_in)} or {PLUGIN_PREFIX}NAME")
        return name

    return AfterValidator(check)


class YoloV8Settings(NetworkSettings):
    """YOLOv8n, which becomes SESM-YOLO with the paper's A to D: the first four switches, in order."""

    family: Literal["yolov8"]
    slim_block: bool = False
    ms_fpn: bool = False
    scsa: bool = False
    mpdiou: bool = False
    ms_local: LocalBranch = "depthwise"
    unit: Annotated[str, _one_of("plain", "saconv", "dynamic_conv", "wtconv", "mlla")] = "plain"
    unit_in_neck: bool = False
    wavelet_levels: int = Field(default=3, ge=1, le=6)
    neck: Annotated[str, _one_of("pan", "bifpn", "ccfm", "asf", "gold", "hs_fpn", "hs_fpn_wide")] = "pan"
    attention: Annotated[str, _one_of("none", "iema", "cbam", "psa", "irmb")] = "none"
    attention_at: Literal["p3", "p5", "all"] = "p3"

    @model_validator(mode="after")
    def _each_place_has_one_module(self) -> Self:
        rivals = (
            {"slim_block": self.slim_block, "unit": self.unit != "plain"},
            {"ms_fpn": self.ms_fpn, "neck": self.neck != "pan", "unit_in_neck": self.unit_in_neck},
            {"scsa": self.scsa, "attention": self.attention != "none"},
        )
        for place in rivals:
            if len(chosen := [f"model.{name}" for name, used in place.items() if used]) > 1:
                raise ValueError(
                    f"{' and '.join(chosen)} replace the same layers: keep one, starting from model=yolov8n"
                )
        if self.scsa and self.attention_at != "p3":
            raise ValueError("SCSA pools 7 × 7 cells, which only model.attention_at=p3 is sure to have")
        return self

    @property
    def title(self) -> str:
        switches = [name for name in ("slim_block", "ms_fpn", "scsa", "mpdiou") if getattr(self, name)]
        modules = [
            name.removeprefix(PLUGIN_PREFIX)
            for name in (self.unit, self.neck, self.attention)
            if name not in ("plain", "pan", "none")
        ]
        return "sesm_yolo" if len(switches) == 4 else "+".join(["yolov8n", *switches, *modules])
