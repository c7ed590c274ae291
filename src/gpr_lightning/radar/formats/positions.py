"""Chainage from a spacing, or from a position for each trace."""

import numpy as np

from gpr_lightning.radar.survey import Stations

# A wheel rocks a little when the cart stops.
MAX_ROLLBACK_M = 0.1


def spaced_stations(traces: int, spacing_m: float | None, start_m: float = 0.0) -> Stations | None:
    return Stations.evenly(traces, spacing_m, start_m) if spacing_m else None


def measured_stations(
    traces: np.ndarray, metres: np.ndarray, warnings: list[str]
) -> tuple[float, Stations] | tuple[None, None]:
    """The mean spacing and the stations of `traces`, which run from the first to the last, if they move."""
    if metres[0] == metres[-1]:
        return None, None
    step = float((metres[-1] - metres[0]) / traces[-1])
    if (backwards := np.diff(metres) * np.sign(step)).min() < -MAX_ROLLBACK_M:
        trace = traces[backwards.argmin()] + 1
        warnings.append(f"The positions turn back by {-backwards.min():g} m after trace {trace:,}.")
    return abs(step), Stations(np.append(traces, traces[-1] + 1), np.append(metres, metres[-1] + step))


def path_lengths(points: np.ndarray) -> np.ndarray:
    """The distance (points,) travelled along (points, axes) since the first."""
    return np.append(0.0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
