"""A sound pavement whose layers vary along the road."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.layers import Layer
from gpr_lightning.simulation.profiles import undulation


class Course(NamedTuple):
    """The ranges from which a layer's means are drawn, and the permittivity's relative deviation."""

    thickness_m: tuple[float, float]
    permittivity: tuple[float, float]
    variation: float
    loss_tangent: float = 0.02


WAVINESS_M = 0.006
ROUGHNESS_M = 0.0015


def draw_pavement(rng: np.random.Generator, courses: Sequence[Course], radar: Acquisition) -> list[Layer]:
    """One layer for each of `courses`, from the top down, on the radar's cells."""

    def along_road(scale_m: float) -> np.ndarray:
        return undulation(rng, radar.cells, radar.cell_m, scale_m)

    layers = []
    for course in courses:
        relief = WAVINESS_M * along_road(1.5) + ROUGHNESS_M * along_road(0.1)
        permittivity = rng.uniform(*course.permittivity) * np.exp(course.variation * along_road(0.5))
        loss = 1 - 1j * course.loss_tangent * rng.uniform(0.8, 1.2)
        layers.append(Layer(rng.uniform(*course.thickness_m) + relief, permittivity * loss))
    return layers
