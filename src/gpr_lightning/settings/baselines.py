"""The detectors that the papers compare theirs with, and users' own."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gpr_lightning.settings.model_base import HeadKind, NetworkSettings

_PYRAMIDS = {  # strides, and anchors in a cell of each
    "faster_rcnn": ((4, 8, 16, 32, 64), (3, 3, 3, 3, 3)),
    "faster_rcnn_c4": ((16,), (9,)),
    "retinanet": ((8, 16, 32, 64, 128), (9, 9, 9, 9, 9)),
    "ssd_resnet": ((8, 16, 32, 64, 128, 256), (4, 6, 6, 6, 4, 4)),
    "ssd_vgg": ((8, 16, 32, 64, 128, 256), (4, 6, 6, 6, 4, 4)),
}


class YoloBaselineSettings(NetworkSettings):
    family: Literal["yolo"]
    name: Literal[
        "yolov3", "yolov5n", "yolov6n", "yolov7", "yolov7_tiny",
        "yolov8s", "yolov9s", "yolov10n", "yolo11n", "yolo11s",
    ]  # fmt: skip

    @property
    def title(self) -> str:
        return self.name

    @property
    def head(self) -> HeadKind:
        return "anchor" if self.name in ("yolov3", "yolov7", "yolov7_tiny") else "anchor_free"


class TorchvisionSettings(NetworkSettings):
    family: Literal["torchvision"]
    name: Literal["faster_rcnn", "faster_rcnn_c4", "retinanet", "ssd_resnet", "ssd_vgg"]
    imagenet: bool = False

    @model_validator(mode="after")
    def _has_such_weights(self) -> Self:
        if self.imagenet and self.name == "ssd_vgg":
            raise ValueError("model.imagenet is for the ResNet-50 backbones: choose model=ssd_resnet")
        return self

    @property
    def title(self) -> str:
        return self.name + "+imagenet" * self.imagenet

    @property
    def head(self) -> HeadKind:
        return "library"

    @property
    def strides(self) -> tuple[int, ...]:
        return _PYRAMIDS[self.name][0]

    @property
    def anchors_per_level(self) -> tuple[int, ...]:
        return _PYRAMIDS[self.name][1]

    @property
    def caveats(self) -> tuple[str, ...]:
        return ("Its backbone starts from ImageNet weights.",) if self.imagenet else ()


class RtDetrSettings(NetworkSettings):
    family: Literal["rtdetr"]

    @property
    def title(self) -> str:
        return "rtdetr"

    @property
    def head(self) -> HeadKind:
        return "library"


class PluginSettings(NetworkSettings):
    """A network that the user has registered as `name`. `options` are plain values for it to read."""

    family: Literal["plugin"]
    name: Annotated[str, Field(pattern=r"^\w{1,50}$")]
    level_strides: tuple[Literal[4, 8, 16, 32, 64], ...] = Field(default=(8, 16, 32), min_length=1)
    options: dict[str, bool | int | float | str] = Field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.name

    @property
    def strides(self) -> tuple[int, ...]:
        return self.level_strides
