"""A raw survey as a model expects to see it, or the reason why it cannot."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gpr_lightning.errors import UserError
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.radar.survey import Survey
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.imaging import Imaging, changed, preset_imaging
from gpr_lightning.settings.prediction import PredictOptions


def check_scale(card: ModelCard, options: PredictOptions) -> None:
    """Raise unless the model or the user says how the training images were made."""
    needed = {
        "--preset": options.preset,
        "--metres-per-pixel": options.metres_per_pixel,
        "--ns-per-pixel": options.ns_per_pixel,
    }
    if card.imaging is None and (missing := [flag for flag, value in needed.items() if value is None]):
        raise UserError(
            "The model was trained on images of unknown scale and preprocessing, so a raw survey cannot be "
            f"made to look like them. Describe those images with {', '.join(missing)}, "
            "or train on images from `convert`."
        )


def view_survey(survey: Survey, card: ModelCard, options: PredictOptions) -> SurveyImage:
    imaging = _imaging(survey, card, options)
    stated = options.antenna_mhz or survey.antenna_mhz
    image = None if stated else SurveyImage(survey, imaging, options)
    antenna_mhz = image.peak_mhz if image else stated
    assert antenna_mhz
    if options.scale_to_antenna:
        stretch = imaging.antenna_mhz / antenna_mhz
        scale = {name: getattr(imaging, name) * stretch for name in ("metres_per_pixel", "ns_per_pixel")}
        return SurveyImage(survey, changed(imaging, antenna_mhz=antenna_mhz, **scale), options)
    if not imaging.suits(antenna_mhz):
        raise UserError(
            f"{survey.path} {'was recorded at' if stated else 'names no antenna and peaks at'} "
            f"{antenna_mhz:,.0f} MHz, but the model expects about {imaging.antenna_mhz:,.0f} MHz. "
            "Train a model for this antenna, or give --scale-to-antenna to try this one all the same. "
            "If the frequency is wrong, give --antenna-mhz."
        )
    return image or SurveyImage(survey, imaging, options)


def _imaging(survey: Survey, card: ModelCard, options: PredictOptions) -> Imaging:
    check_scale(card, options)
    imaging = card.imaging
    if imaging is None:
        assert options.preset
        rows = card.image_size[1] if card.image_size else None
        imaging = preset_imaging(options.preset, options.antenna_mhz or survey.antenna_mhz, rows=rows)
    elif options.preset:
        imaging = changed(imaging, preprocessing=preset_imaging(options.preset).preprocessing)
    return changed(imaging, metres_per_pixel=options.metres_per_pixel, ns_per_pixel=options.ns_per_pixel)


@dataclass(frozen=True)
class SurveyPicture:
    """A survey's image for the detection path. `watch` is shown each run of columns, after its start."""

    image: SurveyImage
    watch: Callable[[int, np.ndarray], None] | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.height, self.image.width

    def __getitem__(self, selection: tuple[slice, slice]) -> np.ndarray:
        start, stop, _ = selection[1].indices(self.image.width)
        pixels = self.image.columns(start, stop)
        if self.watch:
            self.watch(start, pixels)
        return pixels[selection[0]]
