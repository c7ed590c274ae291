"""Where on Earth the traces were recorded."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

WGS84_RADIUS_M = 6_378_137.0
WGS84_ECCENTRICITY_SQUARED = 6.694_379_990_14e-3
# Distance is summed in legs this long, so that the wander of a standing receiver does not add up.
LEG_M = 5.0


@dataclass(frozen=True, eq=False)
class Track:
    """Valid GPS fixes, each array (fixes,): rising trace numbers from 0, and WGS 84 degrees."""

    traces: np.ndarray
    latitudes: np.ndarray
    longitudes: np.ndarray

    def __len__(self) -> int:
        return len(self.traces)

    def locate(self, traces: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Latitude and longitude of (fractional) `traces`. NaN before the first fix and after the last."""
        latitudes, longitudes = (
            np.interp(np.asarray(traces, float), self.traces, degrees, left=np.nan, right=np.nan)
            for degrees in (self.latitudes, np.unwrap(self.longitudes, period=360))
        )
        return latitudes, (longitudes + 180) % 360 - 180

    def distances_m(self) -> np.ndarray:
        """The distance travelled (fixes,) since the first fix."""
        distances = np.zeros(len(self))
        leg_start = 0
        for fix in range(1, len(self)):
            leg = self._between(leg_start, fix)
            distances[fix] = distances[leg_start] + leg
            if leg >= LEG_M:
                leg_start = fix
        return np.maximum.accumulate(distances)

    def gaps_m(self) -> np.ndarray:
        """The distance (fixes - 1,) from each fix to the next."""
        return self._between(slice(None, -1), slice(1, None))

    def _between(self, first: int | slice, second: int | slice) -> np.ndarray:
        """Metres on the plane that touches the ellipsoid midway."""
        north_m, east_m = metres_per_degree((self.latitudes[first] + self.latitudes[second]) / 2)
        north = self.latitudes[second] - self.latitudes[first]
        east = (self.longitudes[second] - self.longitudes[first] + 180) % 360 - 180
        return np.hypot(north * north_m, east * east_m)


def metres_per_degree(latitude: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Northwards and eastwards on the WGS 84 ellipsoid. A sphere would be up to 0.6% out."""
    radians = np.radians(latitude)
    flattened = 1 - WGS84_ECCENTRICITY_SQUARED * np.sin(radians) ** 2
    across = np.radians(WGS84_RADIUS_M) / np.sqrt(flattened)
    return across * (1 - WGS84_ECCENTRICITY_SQUARED) / flattened, across * np.cos(radians)
