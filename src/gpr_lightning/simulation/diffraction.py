"""How echoes spread along the road, as filters over (frequencies, horizontal wavenumbers).

Each buried body radiates upwards at half the wave speed (the exploding-reflector model). A point
becomes a hyperbola, and the end of a flat defect blurs over the Fresnel zone.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import fft

from gpr_lightning.radar.phasors import phasor
from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.layers import LIGHT_M_PER_NS, Layer


@cache
def beam_pattern(radar: Acquisition) -> np.ndarray:
    """The antenna's two-way sensitivity (frequencies, cells), 1 straight down."""
    return np.exp(-_squared_sines(radar) / radar.beam**2).round(6)


def moveout(overburden: Sequence[Layer], radar: Acquisition) -> np.ndarray:
    """The filter (frequencies, cells) for oblique paths through the air gap and `overburden`.

    It is 1 at wavenumber 0: the vertical path's delay and loss are already in the reflectivity.
    """
    # The filter is even in wavenumber, so half of it is computed.
    sines = _squared_sines(radar)[:, : radar.cells // 2 + 1]
    # An antenna on the ground couples into it directly, beyond the critical angle of air as well.
    path_m = radar.height_m * (np.sqrt((1 - sines).clip(min=0)) - 1)
    for layer in overburden:
        permittivity = float(layer.permittivity.real.mean())
        vertical = np.sqrt((permittivity - sines).clip(min=0))
        path_m += float(layer.thickness_m.mean()) * (vertical - permittivity**0.5)
    # The cosine of the angle at the body; waves beyond grazing do not leave it.
    obliquity = vertical / permittivity**0.5
    half = phasor(-_round_trip_wavenumbers(radar) * path_m) * obliquity
    return np.concatenate([half, half[:, (radar.cells - 1) // 2 : 0 : -1]], axis=1)


def _round_trip_wavenumbers(radar: Acquisition) -> np.ndarray:
    return (4 * np.pi / LIGHT_M_PER_NS * radar.frequencies_ghz).astype(np.float32)[:, None]


@cache
def _squared_sines(radar: Acquisition) -> np.ndarray:
    """The squared sine of each plane wave's angle in air; above 1 it travels only in the ground."""
    horizontal = 2 * np.pi * fft.fftfreq(radar.cells, radar.cell_m)
    return ((horizontal / _round_trip_wavenumbers(radar).clip(min=1e-3)) ** 2).astype(np.float32)
