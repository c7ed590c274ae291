"""A simulated image with its labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpr_lightning.simulation.acquisition import Acquisition


class Box(NamedTuple):
    """A class index, and edges in pixels from the image's top left corner."""

    label: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True)
class Scan:
    """`image` is uint8 (samples, traces)."""

    image: np.ndarray
    boxes: list[Box]


def box_around(
    label: int, span_m: tuple[float, float], span_ns: tuple[float, float], radar: Acquisition
) -> Box:
    """The box over a stretch of road and of two-way time from the surface, cut to the image."""
    left, right = np.clip(np.divide(span_m, radar.spacing_m), 0, radar.traces).tolist()
    rows = np.divide(span_ns, radar.interval_ns) + radar.surface_row + 0.5
    top, bottom = np.clip(rows, 0, radar.samples).tolist()
    return Box(label, left, top, right, bottom)
