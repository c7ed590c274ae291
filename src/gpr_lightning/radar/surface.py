"""The wave that marks the road surface. It gives a survey its time zero, its sign and its pulse."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from gpr_lightning.radar.filters import dewow
from gpr_lightning.settings.imaging import Coupling

# A lobe counts from this share of the strongest. A Ricker wavelet's side lobes reach 0.45.
LOBE_SHARE = 0.25
# The surface echo counts from this share of the wave that passes straight between the antennas.
ECHO_SHARE = 0.15
# How far the wave is followed from trace to trace. 1 ns is 15 cm of an antenna's height.
GROUND_REACH_PERIODS = 0.3
AIR_REACH_NS = 1.0
# The pulse is whole up to the first of these distances from its main lobe, and gone at the second.
PULSE_PERIODS = (0.9, 1.5)


@dataclass(frozen=True, eq=False)
class Surface:
    """The wave's main lobe lies near `sample`. `pulse` is centred on that lobe, which is made positive.

    The lobe that is followed from trace to trace comes `lead` earlier, give or take `reach`, and has the sign
    `lobe` in the file. These times and `period` are in samples. `polarity` is the factor that makes a rise in
    permittivity negative. `steadiness` is near 1 for a wave and near 0 for noise.
    """

    sample: int
    lead: int
    reach: float
    period: float
    lobe: int
    polarity: int
    pulse: np.ndarray
    steadiness: float


def peak_period(traces: np.ndarray) -> float:
    """The period, in samples, at which (samples, traces) is strongest."""
    length = 4 * len(traces)
    power = (np.abs(fft.rfft(dewow(traces, len(traces) / 8), length, axis=0)) ** 2).mean(axis=1)
    # The centre of the strong band is steadier than its top, which echoes cut into.
    strong = np.flatnonzero(power[1:] >= 0.25 * power[1:].max()) + 1
    return float(length / np.average(strong, weights=power[strong] + np.finfo(float).tiny))


def find_surface(
    traces: np.ndarray, interval_ns: float, period: float, coupling: Coupling, near: int | None = None
) -> Surface:
    """From (samples, traces) spread over a survey. `near` is a sample within a period of the wave."""
    waves = dewow(traces, period)
    if coupling == "ground":
        # The first lobe has come through the air, so the ground changes it least.
        reach = GROUND_REACH_PERIODS * period
        (followed, lobe), (sample, main) = _direct_wave(traces, period, near)
    else:
        envelopes = _envelopes(waves)
        sample, reach = _surface_echo(envelopes, period, max(period, AIR_REACH_NS / interval_ns), near)
        centred = _around(waves, _strongest(envelopes, sample, reach), round(period / 2)).mean(axis=1)
        followed = sample
        lobe = main = 1 if centred.max() > -centred.min() else -1
    lead = sample - followed
    rows = (_strongest(lobe * waves, followed, reach) + lead).clip(max=len(traces) - 1)
    half = round(PULSE_PERIODS[1] * period)
    pulses = main * _around(traces - np.median(traces, axis=0), rows, half)
    pulses *= fade(np.abs(np.arange(-half, half + 1)) / period, *PULSE_PERIODS)[:, None]
    pulse = np.median(pulses, axis=1)
    steadiness = (pulse**2).sum() / max(np.median((pulses**2).sum(axis=0)), np.finfo(float).tiny)
    # The direct wave is the emitted pulse, and the surface, a rise in permittivity, sends back its negative.
    polarity = main if coupling == "ground" else -main
    return Surface(int(np.median(rows)), lead, reach, period, lobe, polarity, pulse, float(steadiness))


def fade(values: np.ndarray, whole: float, gone: float) -> np.ndarray:
    """1 up to `whole`, 0 from `gone`, and half a cosine between."""
    return 0.5 + 0.5 * np.cos(np.pi * ((values - whole) / (gone - whole)).clip(0, 1))


def _direct_wave(traces: np.ndarray, period: float, near: int | None) -> list[tuple[int, int]]:
    """The sample and sign of the first lobe, and of the main one. That is the second, even if weaker."""
    start, stop = (0, None) if near is None else (max(0, round(near - 1.5 * period)), round(near + period))
    typical = np.median(traces, axis=1)
    typical = (typical - np.median(typical))[start:stop]
    strong = np.abs(typical) >= LOBE_SHARE * np.abs(typical).max()
    first = int(strong.argmax())
    opposite = np.flatnonzero(strong & (typical * typical[first] < 0))
    second = int(opposite[0]) if len(opposite) and opposite[0] - first < 2 * period else first
    lobes = []
    for begin in (first, second):
        sign = 1 if typical[begin] > 0 else -1
        lobes.append((start + begin + int((sign * typical[begin:][: round(period / 2) + 1]).argmax()), sign))
    return lobes


def _surface_echo(envelopes: np.ndarray, period: float, reach: float, near: int | None) -> tuple[int, float]:
    """The sample of the surface echo, and how far it can be followed without meeting the direct wave."""
    typical = np.median(envelopes, axis=1)
    tops = typical == ndimage.maximum_filter1d(typical, 2 * round(0.7 * period) + 1)
    events = np.flatnonzero(tops & (typical >= ECHO_SHARE * typical.max()))
    sample = int(typical.argmax())
    if near is not None:
        sample = int(_strongest(typical[:, None], near, period / 2)[0])
    elif len(later := events[events > sample]):
        # The wave between the antennas can be the stronger, but only the surface moves as the vehicle sways.
        echo = int(later[typical[later].argmax()])
        still, moving = (_strongest(envelopes, event, period / 2).std() for event in (sample, echo))
        if moving > 3 * still and moving > 0.03 * period and typical[echo] < typical[sample]:
            sample = echo if sample == events[0] else sample
    earlier = events[(events < sample - 0.7 * period) & (typical[events] > typical[sample] / 2)]
    return sample, min(reach, (sample - earlier[-1]) / 3) if len(earlier) else reach


def _envelopes(waves: np.ndarray) -> np.ndarray:
    length = 2 * len(waves)
    return 2 * np.abs(fft.ifft(fft.rfft(waves, length, axis=0), length, axis=0)[: len(waves)])


def _strongest(values: np.ndarray, sample: int, reach: float) -> np.ndarray:
    """The row (traces,) of each trace's greatest value within `reach` of `sample`."""
    start = max(0, round(sample - reach))
    return start + values[start : round(sample + reach) + 1].argmax(axis=0)


def _around(traces: np.ndarray, rows: np.ndarray, half: int) -> np.ndarray:
    """(2 * half + 1, traces), centred on each trace's row, with zeros beyond the record."""
    padded = np.pad(traces, ((half, half), (0, 0)))
    return np.take_along_axis(padded, rows + np.arange(2 * half + 1)[:, None], axis=0)
