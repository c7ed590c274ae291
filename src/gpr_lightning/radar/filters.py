"""Filters along time. The band-pass and the deconvolution are responses (frequencies,) to multiply by."""

import numpy as np
from scipy import ndimage

from gpr_lightning.radar.wavelets import ricker_spectrum

# Frequencies at which the pulse is weaker than this share of its peak are damped, not restored.
WATER_LEVEL = 0.02


def dewow(radargram: np.ndarray, period_samples: float) -> np.ndarray:
    """Subtract from (samples, traces) its running mean, under a triangle six periods long.

    As a matrix this is symmetric, so it can be applied to a later linear step instead of to the traces.
    """
    size = 2 * round(1.5 * period_samples) + 1
    slow = ndimage.uniform_filter1d(ndimage.uniform_filter1d(radargram, size, axis=0), size, axis=0)
    return radargram - slow


def band_pass(frequencies_ghz: np.ndarray, low_ghz: float, high_ghz: float) -> np.ndarray:
    """Zero phase: second-order Butterworth edges applied twice, so the corners are halved.

    The upper edge is brought down to zero, which halves the frequencies that have to be computed.
    """
    fourth = frequencies_ghz**4
    edges = fourth / (fourth + low_ghz**4) * high_ghz**4 / (fourth + high_ghz**4)
    return edges * fade(frequencies_ghz / high_ghz, 1.25, 1.6)


def fade(values: np.ndarray, whole: float, gone: float) -> np.ndarray:
    """1 up to `whole`, 0 from `gone`, and half a cosine between."""
    return 0.5 + 0.5 * np.cos(np.pi * ((values - whole) / (gone - whole)).clip(0, 1))


def deconvolution(
    frequencies_ghz: np.ndarray, emitted: np.ndarray, peak_ghz: float, phase_degrees: float = 0.0
) -> np.ndarray:
    """Turn a pulse into a Ricker wavelet of height 1, turned in phase (a time derivative turns by +90).

    `emitted` is the pulse's Fourier transform over nanoseconds, with time 0 at its main lobe.
    """
    power = np.abs(emitted) ** 2
    wanted = ricker_spectrum(frequencies_ghz, peak_ghz, 1.0) * np.exp(1j * np.radians(phase_degrees))
    return wanted * emitted.conj() / (power + WATER_LEVEL**2 * power.max())
