"""A PyTorch network on the detection path."""

from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from gpr_lightning.errors import UserError
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.inference.streaming import Outputs, find_boxes
from gpr_lightning.models.network import Network, build_network
from gpr_lightning.settings.framing import Framing


class TorchRunner:
    """Runs a network that is in evaluation mode."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.stride = network.side_step
        self.nms_free = network.nms_free
        self.device = next(network.parameters()).device

    @torch.no_grad()
    def __call__(self, pixels: np.ndarray) -> Outputs:
        with torch.autocast(self.device.type, enabled=False):
            boxes, scores = self.network.candidates(torch.from_numpy(pixels).to(self.device))
        return zip(boxes.cpu().numpy(), scores.cpu().numpy(), strict=True)


def detect(network: Network, framing: Framing, image: np.ndarray) -> Detections:
    """Every box scoring over 0.001 in a (height, width) uint8 image, best first, in the image's pixels.

    It runs in float32, so that a score does not depend on the hardware.
    """
    (found,) = find_boxes(TorchRunner(network), framing, [image])
    return found


def load_weights(path: Path, card: ModelCard, content: bytes | None = None) -> Network:
    """The network of the model file at `path`, whose `content` may have been read already."""
    with torch.random.fork_rng(devices=[]):  # loading must not disturb the caller's random numbers
        network = build_network(card.network)
    try:
        network.load_state_dict(safetensors.torch.load(content or path.read_bytes()))
    except RuntimeError as error:
        raise UserError(f"{path} is damaged: its weights do not fit the network that it names.") from error
    return network


def load_network(path: Path, card: ModelCard, device: str | None) -> Network:
    """Folded for prediction, and by default on a GPU if there is one."""
    network = load_weights(path, card).folded()
    try:
        return network.to(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    except (RuntimeError, AssertionError) as error:
        raise UserError(f"PyTorch cannot use the device {device} ({error}). Choose cpu.") from None
