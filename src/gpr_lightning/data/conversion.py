"""Cut a survey into images to label."""

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpr_lightning.data.images import decode_image
from gpr_lightning.data.label_files import MANIFEST_SUFFIX
from gpr_lightning.errors import UserError
from gpr_lightning.files import replacing, write_json
from gpr_lightning.radar.image_file import ImageRecord, Place, encode_png
from gpr_lightning.radar.survey import Survey
from gpr_lightning.radar.survey_image import SurveyImage

FORMAT_VERSION = 1
IMAGE_COLUMNS = 1005
ID_TRACES = 16
NAME_LENGTH = 48


class Cut(NamedTuple):
    """The image at `path` holds columns `start:stop` of its survey."""

    path: Path
    start: int
    stop: int


def write_images(
    image: SurveyImage,
    folder: Path,
    columns: int = IMAGE_COLUMNS,
    progress: Callable[[Sequence[Cut]], Iterable[Cut]] = iter,
) -> list[Cut]:
    """Write PNG files that record their scale and place, and a JSON file that lists them.

    An image that is already there may have been labelled, so it is kept, and must be the same.
    """
    identity = survey_id(image.survey)
    stem = _stem(image, identity, columns, folder)
    # A stub of under a quarter of an image stays with the image before it.
    starts = range(0, max(1, image.width - columns // 4), columns)
    spans = pairwise([*starts, image.width])
    cuts = [Cut(folder / f"{stem}_{number:05d}.png", *span) for number, span in enumerate(spans)]
    for cut in progress(cuts):
        pixels, record = image.columns(cut.start, cut.stop), _record(image, cut, identity)
        if cut.path.exists():
            _require_same(cut.path, pixels, record)
            continue
        with replacing(cut.path) as stream:
            stream.write(encode_png(pixels, record))
    write_json(folder / f"{stem}{MANIFEST_SUFFIX}", _manifest(image, cuts))
    return cuts


def _stem(image: SurveyImage, identity: str, columns: int, folder: Path) -> str:
    """Labels find their image by its name, so images with their echoes in other places get other names."""
    survey = re.sub(r"[^\w-]+", "_", image.survey.path.stem)[:NAME_LENGTH] + f"_{identity[:6]}"
    # A folder holds one conversion of a survey. A second takes its names, and is compared with it.
    for path in folder.glob(f"{survey}*.png"):
        if earlier := re.fullmatch(rf"({survey}[0-9a-f]*)_\d{{5}}", path.stem):
            return earlier[1]
    scale = image.imaging.metres_per_pixel, image.imaging.ns_per_pixel
    geometry = *scale, image.width, image.height, columns, image.calibration.surface_ns
    return survey + hashlib.sha256(" ".join(f"{value:.6g}" for value in geometry).encode()).hexdigest()[:4]


def survey_id(survey: Survey) -> str:
    """A hash of traces from all along the survey."""
    digest = hashlib.sha256(repr(survey.storage.shape).encode())
    for trace in np.linspace(0, survey.traces - 1, ID_TRACES).astype(int):
        digest.update(survey.read(trace, trace + 1).tobytes())
    return digest.hexdigest()[:16]


def _name(survey: Survey) -> str:
    return survey.path.name.encode(errors="replace").decode()


def _record(image: SurveyImage, cut: Cut, identity: str) -> ImageRecord:
    start_m, end_m = image.chainage_m([cut.start, cut.stop]).round(4).tolist()
    offset_m = round(cut.start * image.imaging.metres_per_pixel, 4)
    place = Place(
        survey=_name(image.survey), survey_id=identity, offset_m=offset_m, start_m=start_m, end_m=end_m
    )
    return ImageRecord(
        imaging=image.imaging, columns=cut.stop - cut.start, simulated=image.survey.simulated, place=place
    )


def _require_same(path: Path, pixels: np.ndarray, record: ImageRecord) -> None:
    old = decode_image(path)
    # The file may have been renamed since, and another processor may round differently.
    if not (old.record and old.record.imaging == record.imaging and old.pixels.shape == pixels.shape) or (
        np.abs(old.pixels - pixels.astype(np.int16)).mean() > 1
    ):
        raise UserError(f"{path} was converted with other settings, and may have labels. Give another --out.")


def _manifest(image: SurveyImage, cuts: Sequence[Cut]) -> dict[str, Any]:
    def end(x: int) -> dict[str, float | None]:
        latitude, longitude = (
            None if np.isnan(value) else round(float(value), 8) for value in image.locate(x)
        )
        return {
            "chainage_m": round(float(image.chainage_m(x)), 4),
            "latitude": latitude,
            "longitude": longitude,
        }

    calibration = image.calibration
    return {
        "format_version": FORMAT_VERSION,
        "survey": _name(image.survey),
        "simulated": image.survey.simulated,
        "imaging": image.imaging.model_dump(),
        "surface_ns": round(calibration.surface_ns, 3),
        "polarity": "keep" if calibration.leveller.polarity > 0 else "invert",
        "peak_mhz": round(image.peak_mhz),
        "warnings": image.warnings,
        "images": [{"file": cut.path.name, "start": end(cut.start), "end": end(cut.stop)} for cut in cuts],
    }
