"""PNG files that say how they were made. Text chunks survive copying, renaming and labelling."""

import io
import zlib
from typing import Literal

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gpr_lightning.settings.base import Settings
from gpr_lightning.settings.imaging import Imaging

ORIGIN_KEY = "gpr_lightning"
RECORD_KEY = "gpr_lightning.record"


class Place(Settings):
    """Where an image was cut from. `survey_id` follows the samples, and so outlasts the file's name.

    `offset_m` is the distance travelled to the image's left edge. Chainages are those of its two edges.
    """

    survey: str
    survey_id: str
    offset_m: float
    start_m: float
    end_m: float


class ImageRecord(Settings):
    format_version: Literal[1] = 1
    imaging: Imaging
    columns: int
    simulated: bool
    place: Place | None = None


def encode_png(pixels: np.ndarray, record: ImageRecord) -> bytes:
    chunks, stream = PngInfo(), io.BytesIO()
    chunks.add_text(ORIGIN_KEY, "converted" if record.place else "simulated")
    chunks.add_text(RECORD_KEY, record.model_dump_json())
    # Speckle has no repeats to search for.
    Image.fromarray(pixels).save(
        stream, "PNG", pnginfo=chunks, compress_level=1, compress_type=zlib.Z_HUFFMAN_ONLY
    )
    return stream.getvalue()
