"""The wave that marks the road surface. It gives a survey its time zero, its sign and its pulse."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from gpr_lightning.radar.filters import dewow, fade
from gpr_lightning.radar.surface_echo import envelopes, find_echo, strongest
from gpr_lightning.settings.imaging import Coupling

# A lobe counts from this share of the strongest. A Ricker wavelet's side lobes reach 0.45.
LOBE_SHARE = 0.25
# How far the wave is followed from trace to trace. 1 ns is 15 cm of an antenna's height.
GROUND_REACH_PERIODS = 0.3
AIR_REACH_NS = 1.0
# The pulse is whole up to the first of these distances from its main lobe, and gone at the second.
PULSE_PERIODS = (0.9, 1.5)


@dataclass(frozen=True, eq=False)
class Surface:
    """The wave's main lobe lies near `sample`. `pulse` is centred on that lobe, which is made positive.

    The lobe that is followed from trace to trace comes `lead` earlier, give or take `reach`, and has the sign
    `lobe` in the file. `period` is `peak_period` kept near the antenna's. All are in samples.
    `polarity` is the factor that makes a rise in
    permittivity negative. `steadiness` is near 1 for a wave and near 0 for noise. `rival` is the
    sample of another wave that could be the surface echo.
    """

    sample: int
    lead: int
    reach: float
    period: float
    peak_period: float
    lobe: int
    polarity: int
    pulse: np.ndarray
    steadiness: float
    rival: int | None


def peak_period(traces: np.ndarray) -> float:
    """The period, in samples, at which (samples, traces) is strongest."""
    length = fft.next_fast_len(2 * len(traces), real=True)
    power = (np.abs(fft.rfft(dewow(traces, len(traces) / 12), length, axis=0)) ** 2).mean(axis=1)
    # The centre of the strong band is steadier than its top, which echoes cut into.
    strong = np.flatnonzero(power[1:] >= 0.25 * power[1:].max()) + 1
    return float(length / np.average(strong, weights=power[strong] + np.finfo(float).tiny))


def find_surface(
    traces: np.ndarray, interval_ns: float, nominal: float, coupling: Coupling, near: int | None = None
) -> Surface:
    """From (samples, traces) spread over a survey, whose antenna has the `nominal` period in samples.

    `near` is a sample within half a period of the wave.
    """
    peak = peak_period(traces)
    period = min(max(peak, 0.7 * nominal), 2 * nominal)
    waves = dewow(traces, period)
    if coupling == "ground":
        # The first lobe has come through the air, so the ground changes it least.
        reach, rival = GROUND_REACH_PERIODS * period, None
        (followed, lobe), (sample, main) = _direct_wave(traces, period, near)
    else:
        strengths = envelopes(waves)
        sample, reach, rival = find_echo(strengths, period, max(period, AIR_REACH_NS / interval_ns), near)
        centred = _around(waves, strongest(strengths, sample, reach), round(period / 2)).mean(axis=1)
        followed = sample
        lobe = main = 1 if centred.max() > -centred.min() else -1
    lead = sample - followed
    rows = (strongest(lobe * waves, followed, reach) + lead).clip(max=len(traces) - 1)
    half = round(PULSE_PERIODS[1] * period)
    pulses = main * _around(traces - np.median(traces, axis=0), rows, half)
    pulses *= fade(np.abs(np.arange(-half, half + 1)) / period, *PULSE_PERIODS)[:, None]
    pulse = np.median(pulses, axis=1)
    steadiness = (pulse**2).sum() / max(np.median((pulses**2).sum(axis=0)), np.finfo(float).tiny)
    # The direct wave is the emitted pulse, and the surface, a rise in permittivity, sends back its negative.
    polarity = main if coupling == "ground" else -main
    return Surface(
        int(np.median(rows)), lead, reach, period, peak, lobe, polarity, pulse, float(steadiness), rival
    )


def _direct_wave(traces: np.ndarray, period: float, near: int | None) -> list[tuple[int, int]]:
    """The sample and sign of the first lobe, and of the main one. That is the second, even if weaker."""
    start, stop = (0, None) if near is None else (max(0, round(near - 1.5 * period)), round(near + period))
    typical = np.median(traces, axis=1)
    typical = (typical - np.median(typical))[start:stop]
    strong = np.abs(typical) >= LOBE_SHARE * np.abs(typical).max()
    first = int(strong.argmax())
    sign = 1 if typical[first] > 0 else -1
    opposite = np.flatnonzero(strong & (sign * typical < 0))
    if not len(opposite) or opposite[0] - first > 2 * period:
        return [(start + first + int((sign * typical[first:][: round(period)]).argmax()), sign)] * 2
    second = int(opposite[0])
    leading = first + int((sign * typical[first:second]).argmax())
    main = second + int((-sign * typical[second:][: round(period / 2) + 1]).argmax())
    return [(start + leading, sign), (start + main, -sign)]


def _around(traces: np.ndarray, rows: np.ndarray, half: int) -> np.ndarray:
    """(2 * half + 1, traces), centred on each trace's row, with zeros beyond the record."""
    padded = np.pad(traces, ((half, half), (0, 0)))
    return np.take_along_axis(padded, rows + np.arange(2 * half + 1)[:, None], axis=0)
