"""Every step that treats a trace alone: dewow, sign, deconvolution, band-pass, time zero, resampling.

All but time zero are the same linear map for every trace. They are folded into one matrix that takes a
trace to its spectrum. There each trace is shifted, and a second matrix gives the image's rows.
"""

import numpy as np

from gpr_lightning.errors import UserError
from gpr_lightning.radar.filters import band_pass, deconvolution, dewow, fade
from gpr_lightning.radar.phasors import phasor
from gpr_lightning.radar.surface import Surface
from gpr_lightning.settings.imaging import Imaging

# Samples this far outside the image still reach it through the filters.
MARGIN_PERIODS = 2.0
PICKS_PER_PERIOD = 16
NEGLIGIBLE_RESPONSE = 0.003
MAX_MATRIX_ENTRIES = 20_000_000


class Leveller:
    """Raw traces of `samples` samples to the rows of `imaging`, in units of the surface wave's height.

    `polarity` multiplies the file's values. `recorded` (rows,) is False past the end of the record.
    """

    def __init__(
        self, surface: Surface, samples: int, interval_ns: float, imaging: Imaging, polarity: int
    ) -> None:
        period_ns, reach_ns = surface.period * interval_ns, surface.reach * interval_ns
        times_ns = (np.arange(samples) - surface.sample) * interval_ns
        row_times_ns = imaging.row_times_ns
        self.polarity, self.recorded = polarity, row_times_ns <= times_ns[-1]

        margin_ns = reach_ns + MARGIN_PERIODS * period_ns
        first_ns, last_ns = row_times_ns[0] - margin_ns, row_times_ns[self.recorded][-1] + margin_ns
        self._used = slice(*np.searchsorted(times_ns, [first_ns, last_ns]))
        cycle_ns = last_ns - first_ns
        frequencies, response = _response(surface, interval_ns, imaging, cycle_ns)
        if len(frequencies) * len(times_ns[self._used]) > MAX_MATRIX_ENTRIES:
            raise UserError("its traces hold too many samples for one image. Ask for a shorter time window.")

        analysis = _waves(-times_ns[self._used], frequencies)
        analysis *= (polarity * response * interval_ns).astype(np.complex64)
        self._analysis = analysis.view(np.float32)
        if imaging.preprocessing.dewow:
            self._analysis = dewow(self._analysis, surface.period)

        self._pick_step_ns = period_ns / PICKS_PER_PERIOD
        steps = int(reach_ns / self._pick_step_ns) + 1
        self._pick_times_ns = np.arange(-steps, steps + 1) * self._pick_step_ns
        # Deconvolution gathers the pulse into its main lobe.
        lead_ns = 0 if imaging.preprocessing.deconvolve else surface.lead * interval_ns
        sign = polarity * surface.lobe * (-1 if surface.lead and not lead_ns else 1)
        self._picking = sign * _synthesis(self._pick_times_ns - lead_ns, frequencies, cycle_ns)
        self._rows = _synthesis(row_times_ns, frequencies, cycle_ns) * self.recorded
        self._radians_per_ns = (2 * np.pi * frequencies).astype(np.float32)

    def __call__(self, raw: np.ndarray) -> np.ndarray:
        """float32 (samples, traces) to float32 (rows, traces), with the surface on the surface row."""
        spectra = raw[self._used].T @ self._analysis
        late_ns = self._pick(spectra @ self._picking).astype(np.float32)
        spectra.view(np.complex64)[:] *= phasor(late_ns[:, None] * self._radians_per_ns)
        return (spectra @ self._rows).T

    def _pick(self, heights: np.ndarray) -> np.ndarray:
        """The time (traces,) of the top of a parabola through the greatest of `heights` (traces, picks)."""
        best = heights[:, 1:-1].argmax(axis=1) + 1
        before, at, after = np.take_along_axis(heights, best[:, None] + np.arange(-1, 2), axis=1).T
        bend = 2 * at - before - after
        vertex = np.divide(after - before, 2 * bend, out=np.zeros_like(at), where=bend > 0)
        return self._pick_times_ns[best] + vertex.clip(-1, 1) * self._pick_step_ns


def _response(
    surface: Surface, interval_ns: float, imaging: Imaging, cycle_ns: float
) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies that matter, in GHz, and the filters' joint response at each."""
    steps, antenna_ghz = imaging.preprocessing, imaging.antenna_mhz / 1000
    nyquist_ghz = 0.5 / max(interval_ns, imaging.ns_per_pixel)
    frequencies = np.arange(int(nyquist_ghz * cycle_ns) + 1) / cycle_ns
    # What the rows are too coarse to hold would come back as a lower frequency.
    response = fade(frequencies / nyquist_ghz, 0.8, 1.0).astype(complex)
    if steps.deconvolve:
        pulse_times_ns = (np.arange(len(surface.pulse)) - len(surface.pulse) // 2) * interval_ns
        emitted = surface.pulse @ _waves(-pulse_times_ns, frequencies) * interval_ns
        response *= deconvolution(frequencies, emitted, antenna_ghz, steps.phase_degrees)
    else:
        response /= np.abs(surface.pulse).max()
    if steps.band:
        response *= band_pass(frequencies, steps.band[0] * antenna_ghz, steps.band[1] * antenna_ghz)
    count = np.flatnonzero(np.abs(response) >= NEGLIGIBLE_RESPONSE * np.abs(response).max())[-1] + 1
    return frequencies[:count], response[:count]


def _waves(times_ns: np.ndarray, frequencies_ghz: np.ndarray) -> np.ndarray:
    turns = np.outer(times_ns, frequencies_ghz)
    return phasor(2 * np.pi * (turns - np.rint(turns)))


def _synthesis(times_ns: np.ndarray, frequencies_ghz: np.ndarray, cycle_ns: float) -> np.ndarray:
    """(2 * frequencies, times): takes a spectrum, as pairs of floats, to its values at `times_ns`."""
    weights = (np.where(frequencies_ghz > 0, 2, 1) / cycle_ns).astype(np.float32)
    return (_waves(-times_ns, frequencies_ghz) * weights).view(np.float32).T
