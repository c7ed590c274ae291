"""Each of torchvision's detectors as a body with its head."""

from gpr_lightning.models.interface import Network
from gpr_lightning.models.libraries.backbones import ResNetC4, ResNetPyramid, SsdResNet, SsdVgg
from gpr_lightning.models.libraries.common import LibraryNetwork
from gpr_lightning.models.libraries.faster_rcnn import FasterRcnnHead, FasterRcnnNetwork
from gpr_lightning.models.libraries.one_stage import RetinaNetPredictor, SsdPredictor
from gpr_lightning.settings.model import NetworkSpec


def build_torchvision_network(spec: NetworkSpec, name: str) -> Network:
    channels = spec.model.channels
    if name == "faster_rcnn":
        return FasterRcnnNetwork(
            spec, ResNetPyramid(channels, finest_stride=4), FasterRcnnHead(spec, pyramid=True)
        )
    if name == "faster_rcnn_c4":
        return FasterRcnnNetwork(spec, ResNetC4(channels), FasterRcnnHead(spec, pyramid=False))
    if name == "retinanet":
        return LibraryNetwork(spec, ResNetPyramid(channels, finest_stride=8), RetinaNetPredictor(spec))
    body = SsdResNet(channels) if name == "ssd_resnet" else SsdVgg(channels)
    return LibraryNetwork(spec, body, SsdPredictor(spec, body.widths))
