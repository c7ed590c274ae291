"""What a model file says about itself. Reading it needs no PyTorch and runs nothing from the file."""

import json
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator
from safetensors import SafetensorError, safe_open

from gpr_lightning.errors import UserError
from gpr_lightning.settings.base import Settings
from gpr_lightning.settings.framing import Framing
from gpr_lightning.settings.imaging import Imaging
from gpr_lightning.settings.model import NetworkSpec

FORMAT_VERSION = 1
METADATA_KEY = "gpr_lightning"
# Below this on validation, a model misses nearly everything.
LEAST_USEFUL_MAP50 = 0.1


class ModelCard(Settings):
    """`threshold` gave the best F1 on validation. `seen_images` are pixel digests of the training and
    validation scans, by which a later evaluation can leave them out. `imaging` says how the training images
    were made from raw surveys, if that is known, and `image_size` is their median width and height."""

    format_version: int = FORMAT_VERSION
    network: NetworkSpec
    class_names: tuple[str, ...]
    framing: Framing
    threshold: float = Field(ge=0, le=1)
    trained_on: Literal["real", "simulated"]
    seen_images: tuple[str, ...] = ()
    imaging: Imaging | None = None
    image_size: tuple[PositiveInt, PositiveInt] | None = None
    val_map50: float | None = None

    @property
    def learnt_little(self) -> bool:
        return self.val_map50 is not None and self.val_map50 < LEAST_USEFUL_MAP50

    @model_validator(mode="after")
    def _names_every_class(self) -> Self:
        if len(self.class_names) != self.network.classes:
            raise ValueError("the class names do not match the network's outputs")
        return self


def read_card(path: Path) -> ModelCard:
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give the path of a run's model.safetensors.")
    if path.suffix.lower() == ".onnx":
        raise UserError(f"{path} is an export, which can only predict. Give its run's model.safetensors.")
    try:
        with safe_open(path, framework="numpy") as file:
            return parse_card(file.metadata() or {}, path)
    except SafetensorError as error:
        raise not_a_model(path, error) from error


def parse_card(metadata: dict[str, str], path: Path) -> ModelCard:
    """The card in the `metadata` of the model file or export at `path`."""
    try:
        stored = json.loads(metadata[METADATA_KEY])
        if stored["format_version"] > FORMAT_VERSION:
            raise UserError(f"{path} was written by a newer gpr-lightning. Upgrade to open it.")
        return ModelCard.model_validate(stored)
    except (KeyError, TypeError, ValueError) as error:
        raise not_a_model(path, error) from error


def not_a_model(path: Path, cause: Exception) -> UserError:
    return UserError(
        f"{path} is damaged or is not a gpr-lightning model ({cause}). Give a run's model.safetensors."
    )
