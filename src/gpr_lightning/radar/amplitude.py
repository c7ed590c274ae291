"""Gain and grey levels, measured once for a survey, so that equal echoes are equally bright all along it."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from gpr_lightning.settings.imaging import Imaging

DEVIATIONS_PER_MEDIAN = 1.4826
# Data without clutter, such as a model's, is scaled as if its strongest echoes stood this far above some.
MAX_CONTRAST = 24
STRONGEST_QUANTILE = 0.999
MAX_DECAY_GAIN = 100
# Of the surface wave's height. Anything weaker is rounding.
MIN_CLUTTER = 1e-4


def row_gains(stretches: Sequence[np.ndarray], imaging: Imaging, recorded: np.ndarray) -> np.ndarray:
    """Grey levels per unit of amplitude (rows,), from levelled `stretches` (rows, columns) of a survey."""
    steps, periods = imaging.preprocessing, imaging.row_times_ns / imaging.period_ns
    below = recorded & (periods >= 0)
    echoes = np.hstack([np.abs(part - _quantiles(part, 0.5).T) for part in stretches])[below]
    usual, strongest = _quantiles(echoes, 0.5, STRONGEST_QUANTILE)
    clutter = np.maximum(DEVIATIONS_PER_MEDIAN * usual, strongest / MAX_CONTRAST).clip(min=MIN_CLUTTER)

    gains = np.ones(imaging.rows)
    if steps.gain == "linear":
        gains += steps.linear_gain_per_period * periods.clip(min=0)
    elif steps.gain == "energy_decay":
        gains = np.interp(periods, periods[below], _decay_gains(clutter, imaging.period_rows))
    brightest = (strongest * gains[below]).max()
    level = max(np.quantile(clutter * gains[below], 0.75), brightest / MAX_CONTRAST / 2)
    return (gains * steps.clutter_grey / level).astype(np.float32)


def to_grey(radargram: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """(rows, columns) to 8-bit pixels with zero at 128. Negative is black."""
    grey = radargram * gains[:, None]
    grey += 128.5
    return grey.clip(0, 255, out=grey).astype(np.uint8)


def _quantiles(rows: np.ndarray, *shares: float) -> np.ndarray:
    """(shares, rows). A vectorised sort is several times faster than NumPy's selection."""
    return np.sort(rows, axis=1).T[[int(share * rows.shape[1]) for share in shares]]


def _decay_gains(clutter: np.ndarray, period_rows: float) -> np.ndarray:
    """The inverse of the echoes' decay. It never falls, so a quiet layer near the surface stays quiet."""
    smooth = ndimage.gaussian_filter1d(np.log(clutter), period_rows, mode="nearest")
    decay = np.maximum.accumulate(smooth[::-1])[::-1]
    return np.exp(decay[0] - decay).clip(max=MAX_DECAY_GAIN)
