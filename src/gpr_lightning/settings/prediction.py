"""What the user may say about a survey that a model is to read."""

from pydantic import Field

from gpr_lightning.settings.data import Scene
from gpr_lightning.settings.survey import SurveyOptions

# Typical of asphalt over a bound base.
DEFAULT_PERMITTIVITY = 6.0


class PredictOptions(SurveyOptions):
    """`preset` and the two scales describe the model's training images, where its file does not."""

    permittivity: float = Field(default=DEFAULT_PERMITTIVITY, ge=1, le=100)
    preset: Scene | None = None
    metres_per_pixel: float | None = None
    ns_per_pixel: float | None = None
    # Stretch both axes until a wavelength spans as many pixels as in training.
    scale_to_antenna: bool = False
