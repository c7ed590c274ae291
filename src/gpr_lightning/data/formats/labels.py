"""What every label format is read into."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from gpr_lightning.data.limits import MAX_BOXES_PER_IMAGE
from gpr_lightning.data.problems import BadFile, quoted

Corners = tuple[float, float, float, float]
Format = Literal["YOLO", "VOC", "COCO", "LabelMe"]


class WrittenBox(NamedTuple):
    """A box as its file gives it. `corners` is left, top, right, bottom; `place` says where it is written."""

    label: str | int
    corners: Corners
    place: str


@dataclass(frozen=True, eq=False)
class Labels:
    """One image's boxes.

    YOLO boxes have class ids and are fractions of the image; the others have names and are in pixels.
    `size` is the (width, height) that the file states, if any.
    """

    file: Path
    format: Format
    boxes: list[WrittenBox]
    size: tuple[float, float] | None = None


def number(value: object, file: Path, place: str) -> float:
    """A finite number, written as one or as text."""
    parsed = math.nan
    if isinstance(value, str | int | float) and not isinstance(value, bool) and "_" not in str(value):
        try:
            parsed = float(value)
        except (ValueError, OverflowError):
            parsed = math.nan
    if not math.isfinite(parsed):
        raise BadFile(file, f"{quoted(value)} is not a number. Write it like 12 or 0.25.", place)
    return parsed


def class_name(value: object, file: Path, place: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise BadFile(file, "the class name is missing. Give it one.", place)
    name = " ".join(str(value).split())
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise BadFile(file, f"the class name {quoted(name)} has control characters. Type it again.", place)
    return name


def stated_size(width: object, height: object, file: Path, place: str) -> tuple[float, float] | None:
    """None for the zero or empty size that some tools write."""
    size = number(width or 0, file, place), number(height or 0, file, place)
    return size if min(size) > 0 else None


def enclosing(coordinates: Sequence[float]) -> Corners:
    """The box around the points x1, y1, x2, y2, ..."""
    xs, ys = coordinates[0::2], coordinates[1::2]
    return min(xs), min(ys), max(xs), max(ys)


def limit_boxes(count: int, file: Path) -> None:
    if count > MAX_BOXES_PER_IMAGE:
        fault = f"gives one image more than {MAX_BOXES_PER_IMAGE:,} boxes. Cut the scan into shorter images."
        raise BadFile(file, fault)
