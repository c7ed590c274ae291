"""The phase of an antenna's wavelet, which differs from one make of radar to the next."""

from functools import cache

import numpy as np


@cache
def quarter_turn(samples: int) -> np.ndarray:
    """The Hilbert transform of a trace, as a (samples, samples) float32 matrix.

    cos(angle) × trace + sin(angle) × this @ trace turns every echo by that angle, and moves none.
    """
    lags = np.subtract.outer(np.arange(samples), np.arange(samples))
    return np.divide(2 / np.pi, lags, out=np.zeros(lags.shape), where=lags % 2 == 1).astype(np.float32)
