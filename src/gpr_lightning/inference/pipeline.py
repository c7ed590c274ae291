"""A PyTorch network on the detection path."""

import numpy as np
import torch

from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.streaming import find_boxes
from gpr_lightning.models.network import Network
from gpr_lightning.settings.framing import Framing


class TorchRunner:
    """Runs a network that is in evaluation mode."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.stride = max(network.strides)
        self.nms_free = getattr(network, "nms_free", False)
        self.device = next(network.parameters()).device

    @torch.no_grad()
    def __call__(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with torch.autocast(self.device.type, enabled=False):
            boxes, scores = self.network.candidates(torch.from_numpy(pixels).to(self.device))
        return boxes.cpu().numpy(), scores.cpu().numpy()


def detect(network: Network, framing: Framing, image: np.ndarray) -> Detections:
    """Every box scoring over 0.001 in a (height, width) uint8 image, best first, in the image's pixels.

    It runs in float32, so that a score does not depend on the hardware.
    """
    (found,) = find_boxes(TorchRunner(network), framing, [image])
    return found
