"""What is measured once for a whole survey, so that every stretch of it is treated alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpr_lightning.errors import UserError
from gpr_lightning.radar.amplitude import row_gains
from gpr_lightning.radar.column_grid import SAMPLES_PER_READ, ColumnGrid
from gpr_lightning.radar.filters import fade
from gpr_lightning.radar.levelling import Leveller
from gpr_lightning.radar.surface import Surface, find_surface
from gpr_lightning.radar.survey import Survey
from gpr_lightning.settings.imaging import Imaging
from gpr_lightning.settings.survey import SurveyOptions

PROBE_TRACES = 64
PROBE_STRETCHES = 24
STRETCH_COLUMNS = 400
STRETCH_STEP = 4
MIN_SAMPLES_PER_PERIOD = 2.5
MIN_STEADINESS = 0.5
# Below the surface, the direct wave is removed whole down to the first, and not at all from the second.
DIRECT_WAVE_PERIODS = (0.75, 1.5)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Each array is (rows,). `direct_wave` has length 1 or 0, and `gains` turn amplitudes into grey levels.

    `common` is what the whole survey shares, such as the antenna's ringing. It is zero for a short survey,
    where it could be a defect. `surface_ns` counts from the start of a raw trace.
    """

    surface_ns: float
    leveller: Leveller
    direct_wave: np.ndarray
    common: np.ndarray
    gains: np.ndarray
    peak_mhz: float
    warnings: tuple[str, ...]

    def level(self, raw: np.ndarray) -> np.ndarray:
        """(samples, traces) to (rows, traces), ready for the removal of the local background."""
        levelled = _without(self.direct_wave, self.leveller(raw))
        levelled -= self.common[:, None]
        return levelled


def probe_traces(survey: Survey) -> np.ndarray:
    """float64 (samples, traces) from all along the survey, without dead traces."""
    numbers = np.linspace(0, survey.traces - 1, min(survey.traces, PROBE_TRACES)).round().astype(int)
    if survey.traces * survey.samples_per_trace <= SAMPLES_PER_READ:
        traces = survey.read(0, survey.traces)[:, numbers].astype(float)
    else:
        traces = np.hstack([survey.read(number, number + 1) for number in numbers]).astype(float)
    if not (alive := np.ptp(traces, axis=0) > 0).any():
        raise UserError(f"{survey.path} holds only flat traces. Check the channel and the export.")
    return traces[:, alive]


def survey_surface(survey: Survey, traces: np.ndarray, imaging: Imaging, options: SurveyOptions) -> Surface:
    """The surface wave in `traces`, which are probes of `survey`."""
    interval_ns = survey.sample_interval_ns
    nominal = imaging.period_ns / interval_ns
    if not MIN_SAMPLES_PER_PERIOD <= nominal <= survey.samples_per_trace / 2:
        raise UserError(
            f"{survey.path} has {survey.samples_per_trace:,} samples {interval_ns:.3g} ns apart, which "
            f"cannot show a pulse of {imaging.antenna_mhz:g} MHz. Check --antenna-mhz and --sample-interval."
        )
    near = None if options.surface_ns is None else round(options.surface_ns / interval_ns)
    if near is not None and not 0 <= near < survey.samples_per_trace:
        raise UserError(f"{survey.path} ends at {survey.time_window_ns:g} ns. Give an earlier --surface-ns.")
    coupling = options.coupling or survey.coupling or imaging.coupling
    surface = find_surface(traces, interval_ns, nominal, coupling, near)
    if not surface.pulse.any():
        raise UserError(f"{survey.path} shows no wave at the road surface. Give its time as --surface-ns.")
    return surface


def calibrate(survey: Survey, imaging: Imaging, options: SurveyOptions) -> Calibration:
    """Reads a fixed number of stretches, spread evenly, however long the survey is."""
    grid, traces = ColumnGrid(survey, imaging.metres_per_pixel), probe_traces(survey)
    surface = survey_surface(survey, traces, imaging, options)
    polarity = {"auto": surface.polarity, "keep": 1, "invert": -1}[options.polarity]
    try:
        leveller = Leveller(surface, survey.samples_per_trace, survey.sample_interval_ns, imaging, polarity)
    except UserError as error:
        raise UserError(f"{survey.path}: {error}") from None

    columns = min(STRETCH_COLUMNS, grid.width)
    starts = np.linspace(0, grid.width - columns, min(PROBE_STRETCHES, -(-grid.width // columns))).astype(int)
    step = STRETCH_STEP if columns == STRETCH_COLUMNS else 1
    stretches = [grid.resample(leveller, np.arange(start, start + columns, step)) for start in starts]
    direct_wave = np.zeros(imaging.rows, np.float32)
    if imaging.preprocessing.remove_direct_wave:
        periods = imaging.row_times_ns / (surface.period * survey.sample_interval_ns)
        direct_wave += _typical(stretches) * fade(periods, *DIRECT_WAVE_PERIODS)
        direct_wave /= max(np.linalg.norm(direct_wave), np.finfo(np.float32).tiny)
        stretches = [_without(direct_wave, stretch) for stretch in stretches]
    background_m = imaging.preprocessing.background_m
    is_long = background_m and grid.width * imaging.metres_per_pixel >= 2 * background_m
    return Calibration(
        surface_ns=surface.sample * survey.sample_interval_ns,
        leveller=leveller,
        direct_wave=direct_wave,
        common=_typical(stretches) if is_long else np.zeros_like(direct_wave),
        gains=row_gains(stretches, imaging, leveller.recorded),
        peak_mhz=1000 / (surface.peak_period * survey.sample_interval_ns),
        warnings=tuple(_doubts(surface, leveller, imaging, survey.sample_interval_ns)),
    )


def _typical(stretches: Sequence[np.ndarray]) -> np.ndarray:
    return np.median(np.hstack(stretches), axis=1)


def _without(wave: np.ndarray, radargram: np.ndarray) -> np.ndarray:
    """Take from each trace of (rows, traces), in place, as much of the unit `wave` as it holds."""
    rows = len(np.trim_zeros(wave, "b"))
    radargram[:rows] -= np.outer(wave[:rows] @ radargram[:rows], wave[:rows]).T
    return radargram


def _doubts(surface: Surface, leveller: Leveller, imaging: Imaging, interval_ns: float) -> list[str]:
    doubts = []
    if surface.steadiness < MIN_STEADINESS:
        doubts.append(
            "No steady wave marks the road surface, so depths and polarity are unsure. "
            "Check --coupling, or give --surface-ns and --polarity."
        )
    elif surface.rival is not None:
        doubts.append(
            f"The wave at {surface.sample * interval_ns:.1f} ns is taken for the road surface. "
            f"If the surface is at {surface.rival * interval_ns:.1f} ns, give it as --surface-ns."
        )
    if leveller.recorded.mean() < 0.9:
        recorded_ns, shown_ns = imaging.row_times_ns[[leveller.recorded.sum() - 1, -1]]
        doubts.append(
            f"The record ends {recorded_ns:.1f} ns below the surface, so the image is blank from there "
            f"to {shown_ns:.1f} ns."
        )
    return doubts
