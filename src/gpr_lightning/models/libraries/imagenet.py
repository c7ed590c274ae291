"""ImageNet weights for the ResNet-50 backbones. Only training fetches them, and only when asked."""

import re

import safetensors.torch
from torch import Tensor

from gpr_lightning.errors import UserError, require_extra
from gpr_lightning.models.interface import Network

REPOSITORY = "timm/resnet50.a1_in1k"  # Wightman et al., "ResNet strikes back", 2021; Apache-2.0
_RESNET_NAME = re.compile(r"(?:body\.resnet|head\.regions\.box_head(?=\.layer4))\.(.+)")


def imagenet_weights() -> dict[str, Tensor]:
    require_extra("imagenet", "huggingface_hub")
    from huggingface_hub import hf_hub_download

    try:
        return safetensors.torch.load_file(hf_hub_download(REPOSITORY, "model.safetensors"))
    except OSError as error:
        raise UserError(
            f"model.imagenet needs {REPOSITORY} from Hugging Face ({error}). Run once with a connection, "
            "or point HF_HOME at a cache that holds it."
        ) from error


def start_from(network: Network, weights: dict[str, Tensor]) -> None:
    """Copy a ResNet-50's `weights` into every ResNet layer of `network`."""
    if network.spec.model.channels == 1:  # the response to a grey image stays the same
        weights = weights | {"conv1.weight": weights["conv1.weight"].sum(dim=1, keepdim=True)}
    for name, value in network.state_dict().items():
        if match := _RESNET_NAME.fullmatch(name):
            value.copy_(weights[match[1]])
