"""A network from its settings, and its size. A name is only ever looked up, never imported."""

import torch
from torch.utils.flop_counter import FlopCounterMode

from gpr_lightning.errors import require_extra
from gpr_lightning.models import plugins
from gpr_lightning.models.gpr_net import GprNet
from gpr_lightning.models.interface import Network
from gpr_lightning.models.yolo.baselines import build_yolo_baseline
from gpr_lightning.models.yolo_networks import AnchorFreeNetwork, OemNetwork
from gpr_lightning.models.yolov8 import YoloV8
from gpr_lightning.settings.model import NetworkSpec

__all__ = ["Network", "build_network", "count_gflops", "count_parameters"]


def build_network(spec: NetworkSpec) -> Network:
    return _construct(spec).to(memory_format=torch.channels_last)


def _construct(spec: NetworkSpec) -> Network:
    model = spec.model
    if model.family == "gpr_net":
        return GprNet(spec, model)
    if model.family == "yolov5":
        return OemNetwork(spec, model)
    if model.family == "yolov8":
        return AnchorFreeNetwork(spec, YoloV8(model), mpdiou=model.mpdiou)
    if model.family == "yolo":
        return build_yolo_baseline(spec, model.name)
    if model.family == "plugin":
        return plugins.networks[model.name](spec)
    # Importing either library takes seconds, which the other networks should not pay.
    if model.family == "torchvision":
        from gpr_lightning.models.libraries.torchvision_networks import build_torchvision_network

        return build_torchvision_network(spec, model.name)
    require_extra("rtdetr", "transformers")
    from gpr_lightning.models.libraries.rtdetr import RtDetrNetwork

    return RtDetrNetwork(spec)


def count_parameters(network: Network) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def count_gflops(spec: NetworkSpec, height: int = 640, width: int = 640, *, products: bool = True) -> float:
    """Twice the multiply-accumulates of predicting on one image, in billions.

    Convolutions always count. Without `products`, linear layers and attention do not, as in the papers.
    Wavelet transforms are left out, so every wavelet counts as Haar.
    """
    if spec.model.family == "yolov5":
        haar = spec.model.model_copy(update={"wavelet": "haar", "fast_haar": True})
        spec = spec.model_copy(update={"model": haar})
    with torch.device("meta"):
        network = _construct(spec).eval().requires_grad_(False)
        with FlopCounterMode(display=False) as counter:
            network.head.arithmetic(network.maps(torch.empty(1, 1, height, width, dtype=torch.uint8), None))
    counts = counter.get_flop_counts()["Global"]
    return (sum(counts.values()) if products else counts[torch.ops.aten.convolution]) / 1e9
