"""A trained detector, and its file."""

from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.torch
import torch

from gpr_lightning.data.images import read_image
from gpr_lightning.errors import UserError
from gpr_lightning.files import replacing
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.model_card import METADATA_KEY, ModelCard, read_card
from gpr_lightning.inference.pipeline import detect
from gpr_lightning.models.network import Network, build_network


def save_model(path: Path, network: Network, card: ModelCard) -> None:
    weights = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    with replacing(path) as stream:
        stream.write(safetensors.torch.save(weights, {METADATA_KEY: card.model_dump_json()}))


class Detector:
    """Finds defects in B-scan images: `Detector.load("model.safetensors").predict("scan.png")`."""

    def __init__(self, network: Network, card: ModelCard) -> None:
        self.network = network.folded()
        self.card = card

    @classmethod
    def load(cls, path: str | PathLike[str], device: str | None = None) -> Self:
        """Open a model file, on a GPU if there is one and `device` is not given."""
        card = read_card(Path(path))
        with torch.random.fork_rng(devices=[]):  # loading must not disturb the caller's random numbers
            network = build_network(card.network)
        try:
            network.load_state_dict(safetensors.torch.load_file(path))
        except RuntimeError as error:
            raise UserError(
                f"{path} is damaged: its weights do not fit the network that it names."
            ) from error
        return cls(network.to(device or ("cuda" if torch.cuda.is_available() else "cpu")), card)

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.card.class_names

    def predict(self, image: np.ndarray | str | PathLike[str], threshold: float | None = None) -> Detections:
        """The boxes in an image file or a (height, width) uint8 array, best first.

        Without `threshold`, the one chosen on validation applies.
        """
        if not isinstance(image, np.ndarray):
            image = read_image(Path(image))
        if image.ndim != 2 or image.dtype != np.uint8 or not image.size:
            raise UserError(
                f"Expected a (height, width) uint8 array, not {image.dtype} of shape {image.shape}."
            )
        found = detect(self.network, self.card.framing, image)
        return found[found.scores >= (self.card.threshold if threshold is None else threshold)]
