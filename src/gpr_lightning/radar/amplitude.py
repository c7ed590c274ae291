"""Gain and grey levels. Neither looks at the data, so equal echoes are equally bright in every image."""

import numpy as np


def exponential_gain(radargram: np.ndarray, times_ns: np.ndarray, db_per_ns: float) -> np.ndarray:
    """Undo energy decay in (samples, traces). `times_ns` (samples,) counts from the surface."""
    return _scale_rows(radargram, 10 ** (db_per_ns * times_ns.clip(min=0) / 20))


def linear_gain(radargram: np.ndarray, times_ns: np.ndarray, per_ns: float) -> np.ndarray:
    """Multiply (samples, traces) by 1 + `per_ns` * time. `times_ns` (samples,) counts from the surface."""
    return _scale_rows(radargram, 1 + per_ns * times_ns.clip(min=0))


def to_grey(radargram: np.ndarray, full_scale: float) -> np.ndarray:
    """8-bit pixels: black at -`full_scale` and below, 128 at zero, white at +`full_scale` and above."""
    return (radargram * (128 / full_scale) + 128.5).clip(0, 255).astype(np.uint8)


def _scale_rows(radargram: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return radargram * factors.astype(np.float32)[:, None]
