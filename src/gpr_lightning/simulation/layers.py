"""Plane waves at normal incidence on a stack of layers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gpr_lightning.radar.phasors import phasor

LIGHT_M_PER_NS = 0.299792458
AIR = 1 + 0j
WATER = 81 - 12j


@dataclass(frozen=True)
class Layer:
    """One material along the road. Both arrays are (cells,); loss is a negative imaginary permittivity."""

    thickness_m: np.ndarray
    permittivity: np.ndarray

    def __getitem__(self, cells: slice | np.ndarray) -> "Layer":
        return Layer(self.thickness_m[cells], self.permittivity[cells])

    @property
    def index(self) -> np.ndarray:
        """The complex refractive index."""
        return np.sqrt(self.permittivity.astype(np.complex64))


def reflectivity(layers: Sequence[Layer], frequencies_ghz: np.ndarray) -> np.ndarray:
    """The reflection coefficient (frequencies, cells) seen from the air, with every multiple.

    `layers` runs from the top down. The last one is a half-space, whose thickness is ignored.
    """
    indices = [layer.index for layer in layers]
    air = np.ones_like(indices[0])
    fresnel = [(above - below) / (above + below) for above, below in pairwise([air, *indices])]
    round_trip = (4 * np.pi / LIGHT_M_PER_NS * frequencies_ghz).astype(np.float32)[:, None]
    response = np.tile(fresnel[-1], (len(frequencies_ghz), 1))
    for position in reversed(range(len(layers) - 1)):
        path = indices[position] * layers[position].thickness_m.astype(np.float32)
        response *= phasor(-round_trip * path.real)
        response *= np.exp(round_trip * path.imag)
        response = (fresnel[position] + response) / (1 + fresnel[position] * response)
    return response


def two_way_ns(layers: Sequence[Layer]) -> np.ndarray:
    """The time (cells,) down through all of `layers` and back."""
    return 2 / LIGHT_M_PER_NS * np.sum([layer.thickness_m * layer.index.real for layer in layers], axis=0)


def mix(host: np.ndarray, filler: complex, share: np.ndarray | float) -> np.ndarray:
    """The permittivity of `host` with a `share` of its volume filled, by mixing refractive indices."""
    return ((1 - share) * np.sqrt(host) + share * np.sqrt(filler)) ** 2
