"""The Ricker wavelet, the usual model of a radar pulse."""

import numpy as np


def ricker_spectrum(frequencies_ghz: np.ndarray, peak_ghz: float, interval_ns: float) -> np.ndarray:
    """The real DFT of a Ricker wavelet of height 1 at time 0, sampled every `interval_ns`."""
    squared = (frequencies_ghz / peak_ghz) ** 2
    return 2 / (np.sqrt(np.pi) * peak_ghz * interval_ns) * squared * np.exp(-squared)
