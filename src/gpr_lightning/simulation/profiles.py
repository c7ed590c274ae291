"""Quantities that vary along the road."""

import numpy as np
from scipy import fft


def undulation(rng: np.random.Generator, count: int, step_m: float, scale_m: float) -> np.ndarray:
    """A periodic random profile (count,) with mean 0 and deviation 1, smooth over about `scale_m`."""
    spectrum = fft.rfft(rng.standard_normal(count))
    spectrum /= 1 + (2 * np.pi * scale_m * fft.rfftfreq(count, step_m)) ** 2
    spectrum[0] = 0
    profile = fft.irfft(spectrum, count)
    return profile / profile.std()


def plateau(positions_m: np.ndarray, start_m: float, end_m: float, edge_m: float) -> np.ndarray:
    """1 between `start_m` and `end_m`, 0 outside, with a ramp `edge_m` long centred on each end."""
    return (np.minimum(positions_m - start_m, end_m - positions_m) / edge_m + 0.5).clip(0, 1)
