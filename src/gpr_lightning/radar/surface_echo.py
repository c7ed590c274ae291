"""Which wave is the surface echo, under an antenna that is carried above the road.

It is the strongest, unless the wave that passes straight between the antennas is stronger still. That one
comes first and stands still, whereas the echo moves as the vehicle sways.
"""

import numpy as np
from scipy import fft, ndimage

# Shares of the strongest wave. Few interfaces in a pavement echo more strongly than the second.
EVENT_SHARE = 0.15
SURE_SHARE = 0.35
# Deviations of the arrival. At 750 MHz the first is 2 mm of the antenna's height.
STILL_PERIODS = 0.01
MOVING_PERIODS = 0.025


def find_echo(
    strengths: np.ndarray, period: float, reach: float, near: int | None
) -> tuple[int, float, int | None]:
    """The echo's sample in envelopes (samples, traces), its reach short of the direct wave, and any rival."""
    typical = np.median(strengths, axis=1)
    tops = typical == ndimage.maximum_filter1d(typical, 2 * round(0.7 * period) + 1)
    events = np.flatnonzero(tops & (typical >= EVENT_SHARE * typical.max()))
    sample, rival = int(typical.argmax()), None
    if near is not None:
        sample = int(strongest(typical[:, None], near, period / 2)[0])
    elif len(events) > 1 and sample == events[0] and _movement(strengths, sample, period) < STILL_PERIODS:
        echo = int(events[1:][typical[events[1:]].argmax()])
        moves = _movement(strengths, echo, period) > MOVING_PERIODS
        is_strong = typical[echo] >= SURE_SHARE * typical[sample]
        if moves and is_strong:
            sample, rival = echo, sample
        elif moves or is_strong:
            rival = echo
    earlier = events[(events < sample - 0.7 * period) & (typical[events] > typical[sample] / 2)]
    return sample, min(reach, (sample - earlier[-1]) / 3) if len(earlier) else reach, rival


def envelopes(waves: np.ndarray) -> np.ndarray:
    length = fft.next_fast_len(2 * len(waves))
    return 2 * np.abs(fft.ifft(fft.rfft(waves, length, axis=0), length, axis=0)[: len(waves)])


def strongest(values: np.ndarray, sample: int, reach: float) -> np.ndarray:
    """The row (traces,) of each trace's greatest value within `reach` of `sample`."""
    start = max(0, round(sample - reach))
    return start + values[start : round(sample + reach) + 1].argmax(axis=0)


def _movement(strengths: np.ndarray, sample: int, period: float) -> float:
    """The deviation, in periods, of the centre of the energy around `sample`."""
    energy = strengths[max(0, round(sample - period)) : round(sample + period) + 1] ** 2
    centres = np.arange(len(energy)) @ energy / energy.sum(axis=0).clip(min=np.finfo(float).tiny)
    return float(centres.std() / period)
