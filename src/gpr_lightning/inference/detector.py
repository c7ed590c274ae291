"""A trained detector, and its file. PyTorch is imported only for a network that needs it."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from gpr_lightning.data.images import read_image
from gpr_lightning.errors import UserError
from gpr_lightning.files import replacing
from gpr_lightning.inference.compiled import CompiledRunner
from gpr_lightning.inference.defects import Defects, locate
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.joining import BRIDGE_SCORE_RATIO, join_pieces
from gpr_lightning.inference.model_card import METADATA_KEY, ModelCard, read_card
from gpr_lightning.inference.onnx_runner import OnnxRunner
from gpr_lightning.inference.streaming import Runner, find_boxes
from gpr_lightning.inference.survey_view import SurveyPicture, view_survey
from gpr_lightning.inference.tiling import Picture, plan_tiles
from gpr_lightning.machine import has_gpu_driver
from gpr_lightning.radar.reading import SURVEY_SUFFIXES, open_survey
from gpr_lightning.radar.survey import Survey
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.prediction import PredictOptions

if TYPE_CHECKING:
    from gpr_lightning.models.network import Network

File = str | PathLike[str]


def save_model(path: Path, network: "Network", card: ModelCard) -> None:
    import safetensors.torch

    weights = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    with replacing(path) as stream:
        stream.write(safetensors.torch.save(weights, {METADATA_KEY: card.model_dump_json()}))


class Detector:
    """Finds defects in images and raw surveys: `Detector.load("model.safetensors").predict("scan.png")`."""

    def __init__(self, runner: Runner, card: ModelCard) -> None:
        self.runner, self.card = runner, card

    @classmethod
    def load(
        cls, path: File, device: str | None = None, *, compiled: bool = True, float32: bool = False
    ) -> Self:
        """Open a model file, on a GPU if there is one and `device` is not given, or an export, on the CPU.

        Without `compiled`, a model file runs in PyTorch on the CPU too, and nothing is cached.
        `float32` keeps it from using a CPU's bfloat16.
        """
        path = Path(path)
        if path.suffix.lower() == ".onnx" and path.is_file():
            if device not in (None, "cpu"):
                raise UserError(f"{path} runs on the CPU. For {device}, give its model.safetensors.")
            runner = OnnxRunner(path.read_bytes(), path)
            return cls(runner, runner.card)
        card = read_card(path)
        if compiled and (device == "cpu" or (device is None and not _sees_gpu())):
            return cls(CompiledRunner(path, card, float32=float32), card)
        from gpr_lightning.inference.pipeline import TorchRunner, load_network

        return cls(TorchRunner(load_network(path, card, device)), card)

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.card.class_names

    @overload
    def predict(self, scan: Survey, threshold: float | None = None, **options: Any) -> Defects: ...
    @overload
    def predict(
        self, scan: np.ndarray | File, threshold: float | None = None, **options: Any
    ) -> Detections: ...

    def predict(
        self, scan: Survey | np.ndarray | File, threshold: float | None = None, **options: Any
    ) -> Detections:
        """The boxes in an image file or a (height, width) uint8 array, best first; or the `Defects` along a
        raw file or `Survey`, for which `options` are those of `PredictOptions`.

        Without `threshold`, the one chosen on validation applies.
        """
        if not isinstance(scan, Survey | np.ndarray | str | PathLike):
            raise UserError(
                f"predict takes a path, a uint8 array or a survey, not a {type(scan).__name__}. "
                "For several images, use predict_images."
            )
        if isinstance(scan, np.ndarray) or not _is_raw(scan):
            if options:
                raise UserError(f"An image takes no {', '.join(options)}: that is for raw surveys.")
            assert not isinstance(scan, Survey)
            return next(self.predict_images([scan], threshold))
        try:
            chosen = PredictOptions(**options)
        except ValidationError as error:
            raise UserError("; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors())) from None
        if not isinstance(scan, Survey):
            scan = open_survey(Path(scan), chosen)
        elif late := options.keys() & {"channel", "trace_spacing_m", "sample_interval_ns"}:
            raise UserError(f"The survey is already open. Give {', '.join(sorted(late))} to read_survey.")
        image = view_survey(scan, self.card, chosen)
        for warning in image.warnings:
            warnings.warn(f"{scan.path.name}: {warning}", stacklevel=2)
        return self.follow(image, chosen.permittivity, threshold)

    def predict_images(
        self, images: Iterable[np.ndarray | File], threshold: float | None = None
    ) -> Iterator[Detections]:
        """As `predict` for each image, but quicker, because their tiles share batches."""
        if isinstance(images, str | PathLike):
            raise UserError(
                "predict_images takes a list of images, such as sorted(folder.glob('*.png')). "
                "For one image, use predict."
            )
        return self._find(map(self.readable, images), self._threshold(threshold))

    def follow(
        self,
        image: SurveyImage,
        permittivity: float,
        threshold: float | None = None,
        watch: Callable[[int, np.ndarray], None] | None = None,
    ) -> Defects:
        """The defects along a survey. `watch` is shown each run of columns as it is read."""
        # A letterbox model sees the road in pieces as long as its training images.
        span = self.card.image_size[0] if self.card.image_size else None
        if span is None and self.card.framing.kind == "letterbox":
            raise UserError("This model does not say how long its images were. `convert` the survey first.")
        picture = SurveyPicture(image, watch)
        self._check_frame(picture.shape, span)
        threshold = self._threshold(threshold)
        # The preprocessing's threads would spin on cores that the network needs.
        with threadpool_limits(1, "blas"):
            found = join_pieces(next(self._find([picture], BRIDGE_SCORE_RATIO * threshold, span)))
        return locate(found[found.scores >= threshold], image, permittivity)

    def readable(self, image: np.ndarray | File) -> np.ndarray:
        """The pixels of an image that this detector can take. Any other raises `UserError`."""
        if not isinstance(image, np.ndarray) and Path(image).is_dir():
            raise UserError(f"{image} is a folder. Give its images to predict_images, as a list.")
        pixels = image if isinstance(image, np.ndarray) else read_image(Path(image))
        if not pixels.size:
            raise UserError(f"The array is empty: its shape is {pixels.shape}.")
        if pixels.ndim != 2 or pixels.dtype != np.uint8:
            raise UserError(
                f"Expected a (height, width) uint8 array, not {pixels.dtype} of shape {pixels.shape}."
            )
        self._check_frame(pixels.shape)
        return pixels

    def _check_frame(self, shape: tuple[int, ...], span: int | None = None) -> None:
        if isinstance(self.runner, OnnxRunner):
            frame = plan_tiles(shape, self.card.framing, self.runner.stride, span).frame
            self.runner.check_frame(frame, (shape[0], span or shape[1]))

    def _threshold(self, given: float | None) -> float:
        if given is not None and not 0 <= given <= 1:
            raise UserError(f"The threshold is {given}. Give a confidence from 0 to 1.")
        return self.card.threshold if given is None else given

    def _find(
        self, pictures: Iterable[Picture], threshold: float, span: int | None = None
    ) -> Iterator[Detections]:
        return find_boxes(self.runner, self.card.framing, pictures, threshold, span)


def _sees_gpu() -> bool:
    if not has_gpu_driver():
        return False
    import torch

    return torch.cuda.is_available()


def _is_raw(scan: Survey | File) -> bool:
    return isinstance(scan, Survey) or Path(scan).suffix.lower() in SURVEY_SUFFIXES
