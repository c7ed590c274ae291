"""Bodies of other material inside a pavement: every defect and every look-alike is one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpr_lightning.simulation.layers import Layer, mix, two_way_ns

FADE_STEPS = 4


@dataclass(frozen=True)
class Inclusion:
    """`fill` takes the place of pavement layer number `host`, from `cover_m` below that layer's top.

    `cells` indexes the road; `cover_m` and the layers of `fill` have one value for each of them.
    """

    host: int
    cells: np.ndarray
    cover_m: np.ndarray
    fill: Sequence[Layer]

    def overburden(self, pavement: Sequence[Layer]) -> list[Layer]:
        """The layers between the road surface and the inclusion."""
        cover = Layer(self.cover_m, pavement[self.host].permittivity[self.cells])
        return [*(layer[self.cells] for layer in pavement[: self.host]), cover]

    def stack(self, pavement: Sequence[Layer]) -> list[Layer]:
        """All layers at the inclusion's cells."""
        host, *deeper = (layer[self.cells] for layer in pavement[self.host :])
        left_m = host.thickness_m - self.cover_m - sum(layer.thickness_m for layer in self.fill)
        return [*self.overburden(pavement), *self.fill, Layer(left_m.clip(min=0), host.permittivity), *deeper]

    def arrival_ns(self, pavement: Sequence[Layer]) -> np.ndarray:
        """Two-way time from the surface to the inclusion's top, at each of its cells."""
        return two_way_ns(self.overburden(pavement))

    def depth_m(self, pavement: Sequence[Layer]) -> np.ndarray:
        """The depth of the inclusion's top, at each of its cells."""
        return np.sum([layer.thickness_m for layer in self.overburden(pavement)], axis=0)


def fading_zone(host: np.ndarray, filler: complex, share: np.ndarray, depth_m: float) -> list[Layer]:
    """Material of permittivity `host` (cells,) with a `share` of `filler` that fades out over `depth_m`."""
    thickness_m = np.full(len(host), depth_m / FADE_STEPS)
    return [Layer(thickness_m, mix(host, filler, share * (1 - i / FADE_STEPS))) for i in range(FADE_STEPS)]
