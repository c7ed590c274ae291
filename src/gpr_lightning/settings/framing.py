"""How an image becomes network input. Training fixes it, and the model file carries it to prediction."""

from typing import Annotated, Literal

from pydantic import Field

from gpr_lightning.settings.base import Settings

# The coarsest stride of any network, so that every network can take the same crops.
SIDE_STEP = 64

Side = Annotated[int, Field(ge=SIDE_STEP, le=4096, multiple_of=SIDE_STEP)]
Scale = Annotated[float, Field(gt=0, le=4)]


class StripFraming(Settings):
    """One scale for all images, cut into tiles of `width` × `height` that share `overlap` of each side."""

    kind: Literal["strip"] = "strip"
    scale_across: Scale
    scale_down: Scale
    width: Side
    height: Side
    overlap: float = Field(ge=0.1, le=0.75)
    nms_iou: float = Field(gt=0, lt=1)


class LetterboxFraming(Settings):
    """The whole image at once, its long side scaled to `size`, as in both papers."""

    kind: Literal["letterbox"] = "letterbox"
    size: Side
    nms_iou: float = Field(gt=0, lt=1)


Framing = Annotated[StripFraming | LetterboxFraming, Field(discriminator="kind")]
