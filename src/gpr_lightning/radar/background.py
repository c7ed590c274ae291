"""Remove what every trace shares, and keep long flat defects."""

import numpy as np
from scipy import ndimage

BLOCKS = 20
QUIET_BLOCKS = 5


def remove_background(radargram: np.ndarray, period_samples: float) -> np.ndarray:
    """Subtract from (samples, traces) the mean of the quietest quarter of the road, chosen at each time.

    A mean or median trace would absorb a flat defect that fills most of the scan, and print its negative
    on the sound road beside it. This keeps a defect of up to 70% of the scan's length (14 m of 20 m),
    provided that it echoes more strongly than the sound road. `period_samples` is one period of the pulse.
    """
    blocks = np.array_split(radargram, min(BLOCKS, radargram.shape[1]), axis=1)
    means = np.stack([block.mean(axis=1) for block in blocks], axis=1)
    energy = ndimage.gaussian_filter1d(means**2, period_samples / 2, axis=0)
    quiet = energy.argsort(axis=1).argsort(axis=1) < QUIET_BLOCKS
    # An abrupt change of blocks from one row to the next would draw a line across the scan.
    weights = ndimage.gaussian_filter1d(quiet.astype(means.dtype), period_samples / 4, axis=0)
    return radargram - ((means * weights).sum(axis=1) / weights.sum(axis=1))[:, None]
