"""Each baseline's body with its head."""

from collections.abc import Callable

from torch.nn import functional

from gpr_lightning.models.blocks import with_activation
from gpr_lightning.models.interface import Network
from gpr_lightning.models.yolo.v3 import YoloV3
from gpr_lightning.models.yolo.v6 import YoloV6
from gpr_lightning.models.yolo.v7 import ImplicitHead, YoloV7Network, YoloV7Tiny
from gpr_lightning.models.yolo.v9 import YoloV9
from gpr_lightning.models.yolo.v10 import YoloV10Network
from gpr_lightning.models.yolo.v11 import Yolo11
from gpr_lightning.models.yolo_networks import AnchorFreeNetwork, AnchorNetwork
from gpr_lightning.models.yolov5 import YoloV5
from gpr_lightning.models.yolov8 import YoloV8
from gpr_lightning.settings.model import NetworkSpec
from gpr_lightning.settings.yolov5 import YoloV5Settings
from gpr_lightning.settings.yolov8 import YoloV8Settings


def build_yolo_baseline(spec: NetworkSpec, name: str) -> Network:
    channels = spec.model.channels
    v5 = YoloV5Settings(family="yolov5", channels=channels)
    v8 = YoloV8Settings(family="yolov8", channels=channels)
    builders: dict[str, Callable[[], Network]] = {
        "yolov3": lambda: AnchorNetwork(spec, YoloV3(channels)),
        "yolov5n": lambda: AnchorFreeNetwork(spec, YoloV5(v5, base=16)),
        "yolov6n": lambda: with_activation(AnchorFreeNetwork(spec, YoloV6(channels)), functional.relu),
        "yolov7": lambda: YoloV7Network(spec),
        "yolov7_tiny": lambda: AnchorNetwork(spec, YoloV7Tiny(channels), ImplicitHead),
        "yolov8s": lambda: AnchorFreeNetwork(spec, YoloV8(v8, base=32)),
        "yolov9s": lambda: AnchorFreeNetwork(spec, YoloV9(channels)),
        "yolov10n": lambda: YoloV10Network(spec),
        "yolo11n": lambda: AnchorFreeNetwork(spec, Yolo11(channels, base=16), light=True),
        "yolo11s": lambda: AnchorFreeNetwork(spec, Yolo11(channels, base=32), light=True),
    }
    return builders[name]()
