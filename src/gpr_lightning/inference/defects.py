"""Boxes in a survey's image as defects in the road."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gpr_lightning.inference.detections import Detections

if TYPE_CHECKING:
    from gpr_lightning.radar.survey_image import SurveyImage

LIGHT_M_PER_NS = 0.299_792_458
# An echo's main lobe lies this many periods of the antenna below the top of its box.
ECHO_LEAD_PERIODS = 0.65


@dataclass(frozen=True, eq=False)
class Defects(Detections):
    """Detections with their places, each array (n,).

    `time_ns` is the two-way time from the surface to a defect's top, and `depth_m` follows from it.
    Latitude and longitude are those of its middle, in WGS 84 degrees, and NaN where there is no GPS.
    """

    start_m: np.ndarray
    end_m: np.ndarray
    time_ns: np.ndarray
    depth_m: np.ndarray
    latitude: np.ndarray
    longitude: np.ndarray

    @property
    def length_m(self) -> np.ndarray:
        return self.end_m - self.start_m


def metres_per_ns(permittivity: float) -> float:
    """Depth per nanosecond of two-way time."""
    return LIGHT_M_PER_NS / math.sqrt(permittivity) / 2


def locate(found: Detections, image: "SurveyImage", permittivity: float) -> Defects:
    """In order of chainage."""
    left, top, right, bottom = found.boxes.T
    start_m, end_m = np.sort([image.chainage_m(left), image.chainage_m(right)], axis=0)
    echo = np.minimum(top + ECHO_LEAD_PERIODS * image.imaging.period_rows, (top + bottom) / 2)
    time_ns = image.time_ns(echo).clip(0)
    places = start_m, end_m, time_ns, time_ns * metres_per_ns(permittivity), *image.locate((left + right) / 2)
    return Defects(found.boxes, found.scores, found.labels, *places)[np.argsort(start_m, kind="stable")]
