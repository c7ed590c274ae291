"""A stretch of road, its defects, and its labelled image."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.layers import Layer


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


class Defect(NamedTuple):
    """Its echo covers `span_m` and `span_ns`. Its top lies `time_ns` and `depth_m` below the surface."""

    label: int
    span_m: tuple[float, float]
    span_ns: tuple[float, float]
    time_ns: float
    depth_m: float
    severity: float

    def box(self, radar: Acquisition) -> Box:
        """Cut to the image."""
        left, right = np.clip(np.divide(self.span_m, radar.spacing_m), 0, radar.traces).tolist()
        rows = np.divide(self.span_ns, radar.interval_ns) + radar.imaging.surface_row + 0.5
        top, bottom = np.clip(rows, 0, radar.imaging.rows).tolist()
        return Box(self.label, left, top, right, bottom)


@dataclass(frozen=True)
class Stretch:
    """Sound road, in which bodies can be buried further than `margin_m` from the ends."""

    radar: Acquisition
    pavement: Sequence[Layer]
    margin_m: float = 0.0

    @property
    def usable_m(self) -> float:
        return self.radar.length_m - 2 * self.margin_m
