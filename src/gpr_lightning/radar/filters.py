"""Filters along time. Each takes and returns (samples, traces), and treats every trace alone."""

import numpy as np
from scipy import fft

from gpr_lightning.radar.wavelets import ricker_spectrum

# Zeros after each trace keep a strong early echo from wrapping round to the bottom.
PADDING_SAMPLES = 32


def band_pass(radargram: np.ndarray, interval_ns: float, low_ghz: float, high_ghz: float) -> np.ndarray:
    """Zero-phase band-pass: second-order Butterworth edges applied twice, so the corners are halved."""
    length = _padded_length(radargram)
    frequencies = fft.rfftfreq(length, interval_ns)
    high_pass = frequencies**4 / (frequencies**4 + low_ghz**4)
    low_pass = high_ghz**4 / (frequencies**4 + high_ghz**4)
    return _apply(high_pass * low_pass, radargram, length)


def deconvolve(
    radargram: np.ndarray,
    pulse: np.ndarray,
    interval_ns: float,
    peak_ghz: float,
    phase_degrees: float = 0.0,
    water_level: float = 0.02,
) -> np.ndarray:
    """Replace each echo of `pulse` by a Ricker wavelet whose height is the reflection coefficient.

    `pulse` (samples,) is the emitted wave: the echo of a metal plate, negated. The instrument's sign and
    strength therefore cancel. Each wavelet lands where the pulse had its strongest sample, turned by
    `phase_degrees` (a time derivative turns by +90). Frequencies at which the pulse is weaker than
    `water_level` times its peak are damped, not restored.
    """
    length = _padded_length(radargram)
    frequencies = fft.rfftfreq(length, interval_ns)
    peak_ns = np.abs(pulse).argmax() * interval_ns
    emitted = fft.rfft(pulse, length) * np.exp(2j * np.pi * frequencies * peak_ns)
    power = np.abs(emitted) ** 2
    wanted = ricker_spectrum(frequencies, peak_ghz, interval_ns) * np.exp(1j * np.radians(phase_degrees))
    return _apply(wanted * emitted.conj() / (power + water_level**2 * power.max()), radargram, length)


def _padded_length(radargram: np.ndarray) -> int:
    return fft.next_fast_len(len(radargram) + PADDING_SAMPLES, real=True)


def _apply(response: np.ndarray, radargram: np.ndarray, length: int) -> np.ndarray:
    spectrum = fft.rfft(radargram, length, axis=0)
    spectrum *= response.astype(spectrum.dtype)[:, None]
    return fft.irfft(spectrum, length, axis=0)[: len(radargram)]
