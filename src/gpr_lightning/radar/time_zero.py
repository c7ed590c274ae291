"""Find the road surface in every trace and make it level."""

import numpy as np
from scipy import fft

from gpr_lightning.radar.phasors import phasor


def pick_surface(radargram: np.ndarray, search_samples: int) -> np.ndarray:
    """The fractional row (traces,) of each trace's most negative lobe among its first `search_samples`.

    The surface is a rise in permittivity, so its echo is negative once the instrument's sign is undone.
    """
    rows = radargram[1 : min(search_samples, len(radargram) - 1)].argmin(axis=0) + 1
    traces = np.arange(radargram.shape[1])
    before, at, after = (radargram[rows + step, traces].astype(np.float64) for step in (-1, 0, 1))
    curvature = before - 2 * at + after
    vertex = np.divide(before - after, 2 * curvature, out=np.zeros_like(at), where=curvature > 0)
    return rows + vertex.clip(-0.5, 0.5)


def align(radargram: np.ndarray, rows: np.ndarray, target_row: float) -> np.ndarray:
    """Shift each trace of (samples, traces) so that its fractional row in `rows` lands on `target_row`."""
    advance = (rows - target_row).astype(np.float32)
    length = fft.next_fast_len(len(radargram) + int(np.ceil(np.abs(advance).max())), real=True)
    radians_per_sample = (2 * np.pi * fft.rfftfreq(length)).astype(np.float32)
    spectrum = fft.rfft(radargram, length, axis=0)
    spectrum *= phasor(radians_per_sample[:, None] * advance)
    return fft.irfft(spectrum, length, axis=0)[: len(radargram)]
