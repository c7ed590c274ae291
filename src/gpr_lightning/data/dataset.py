"""A labelled dataset as the rest of the package sees it, whatever format it came in."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpr_lightning.settings.imaging import Imaging

SPLITS = ("train", "val", "test")


class Stretch(NamedTuple):
    """The part of a survey that a converted scan shows, in metres travelled."""

    survey_id: str
    start_m: float
    end_m: float


@dataclass(frozen=True, eq=False)
class Scan:
    """One labelled B-scan.

    `name` is the image's path below the dataset's root, with forward slashes. `boxes` is (n, 4) float32:
    left, top, right, bottom in pixels, inside the image. `labels` is (n,) int64 and indexes the class names.
    `pixel_digest` is a hash of the grey pixels. Copies of one recording share a `group`. A `site`
    joins the groups that look like separate passes over the same ground.
    """

    name: str
    path: Path
    width: int
    height: int
    boxes: np.ndarray
    labels: np.ndarray
    pixel_digest: str = ""
    group: int | None = None
    site: int | None = None
    stretch: Stretch | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """Scans by split.

    `fingerprint` changes with any pixel, box, class name or split, but not with the folder's location.
    `notes` are sentences for the user about what was made, clipped or left out.
    `imaging` is how the scans were made from raw surveys, where they record it.
    """

    root: Path
    class_names: tuple[str, ...]
    splits: dict[str, list[Scan]]
    simulated: bool
    fingerprint: str
    notes: tuple[str, ...] = ()
    imaging: Imaging | None = None
