"""Image files to 8-bit grey pixels, with the polarity of the echoes kept."""

import hashlib
import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageFile, ImageOps

from gpr_lightning.data.limits import MAX_IMAGE_PIXELS
from gpr_lightning.data.problems import BadFile
from gpr_lightning.radar.image_file import ORIGIN_KEY, RECORD_KEY, ImageRecord

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"})
# Naming the decoders keeps Pillow from handing a disguised file to Ghostscript.
DECODERS = ("PNG", "JPEG", "BMP", "TIFF")

# A pixel is coloured when its channels differ by more than this. A few may be: markers and captions.
COLOUR_SPREAD = 12
MAX_COLOURED_SHARE = 0.02
NEARLY_WHITE = 240


@dataclass(frozen=True, eq=False)
class GreyImage:
    """`pixels` is (H, W) uint8. `origin` and `record` are PNG text chunks of this package's own images."""

    pixels: np.ndarray
    origin: str | None
    record: ImageRecord | None


def read_image(path: Path) -> np.ndarray:
    """The image as (H, W) uint8 grey."""
    return decode_image(path).pixels


def pixel_digest(pixels: np.ndarray) -> str:
    height, width = pixels.shape
    digest = hashlib.sha256(f"{width}x{height}".encode())
    digest.update(np.ascontiguousarray(pixels).data)
    return digest.hexdigest()[:32]


def decode_image(path: Path) -> GreyImage:
    too_large = f"has more than {MAX_IMAGE_PIXELS:,} pixels. Cut the scan into shorter images."
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=DECODERS) as image,
        ):
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise BadFile(path, too_large)
            samples = _samples(image, path)
            origin, stated = image.info.get(ORIGIN_KEY), image.info.get(RECORD_KEY)
    except FileNotFoundError:
        raise BadFile(path, "does not exist. Check the path.") from None
    except Image.DecompressionBombError:
        raise BadFile(path, too_large) from None
    except (OSError, ValueError, SyntaxError, TypeError, EOFError) as error:
        fault = f"cannot be read as PNG, JPEG, BMP or TIFF ({error}). Export it again or remove it."
        raise BadFile(path, fault) from None
    if samples.dtype.kind == "f" and not np.isfinite(samples).all():
        raise BadFile(path, "has pixels that are not finite numbers. Export it again as 8- or 16-bit grey.")
    pixels = _to_eight_bits(samples)
    grey = _to_grey(pixels, path) if pixels.ndim == 3 else pixels
    return GreyImage(grey, origin, _record(stated, grey, path) if stated else None)


def _record(text: str, pixels: np.ndarray, path: Path) -> ImageRecord | None:
    """None for an image that was resized or cropped since, whose scale is no longer the stated one."""
    try:
        record = ImageRecord.model_validate_json(text)
    except ValueError:
        raise BadFile(
            path, "states its scale in a form that this release cannot read. Convert it again."
        ) from None
    return record if pixels.shape == (record.imaging.rows, record.columns) else None


def _samples(image: ImageFile.ImageFile, path: Path) -> np.ndarray:
    """(H, W) or (H, W, 3) at the file's own depth, turned upright as labelling tools show it."""
    if image.mode in ("RGB", "RGBA") and any(";16" in str(tile.args) for tile in image.tile):
        # Pillow keeps only the high byte of 16-bit colour.
        deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH)
        if deep is None:
            raise ValueError("damaged 16-bit image")
        return deep
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode in ("L", "F") or image.mode.startswith("I"):
        return np.array(image)
    return np.array(image.convert("RGBA"))[..., :3]


def _to_eight_bits(samples: np.ndarray) -> np.ndarray:
    """Scale linearly, so that zero amplitude stays mid-grey."""
    if samples.dtype == np.uint8:
        return samples
    low, high = float(samples.min()), float(samples.max())
    values = samples.astype(np.float32)
    if low < 0:
        values *= 127.5 / max(-low, high)
        values += 127.5
    elif samples.dtype.kind == "f" and high <= 1:
        values *= 255
    else:
        # Ten- and twelve-bit data in a 16-bit file would otherwise come out black.
        values *= 255 / (2 ** max(8, int(high).bit_length()) - 1)
    return np.rint(values, out=values).clip(0, 255, out=values).astype(np.uint8)


def _to_grey(rgb: np.ndarray, path: Path) -> np.ndarray:
    red, green, blue = cv2.split(rgb)
    spread = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    coloured = np.count_nonzero(spread > COLOUR_SPREAD) / spread.size
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    # A blue-white-red map leaves a quiet scan almost all white.
    if coloured > MAX_COLOURED_SHARE or (coloured > 0 and np.median(grey) > NEARLY_WHITE):
        raise BadFile(
            path,
            "is in colour, and turning a colour map into grey would lose the polarity of the echoes. "
            "Export the radargram with a grey scale, or remove the file if it is not a scan.",
        )
    return grey
