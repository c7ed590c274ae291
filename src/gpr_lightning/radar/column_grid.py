"""Where an image's columns lie among a survey's traces, which may be unevenly spaced or run backwards."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise, starmap

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from gpr_lightning.errors import UserError
from gpr_lightning.radar.survey import Survey

SAMPLES_PER_READ = 2**20
MAX_COLUMNS_PER_TRACE = 200


class ColumnGrid:
    """Columns `metres_per_pixel` wide over the distance travelled. Trace n covers n to n + 1."""

    def __init__(self, survey: Survey, metres_per_pixel: float) -> None:
        if survey.stations is None:
            raise UserError(f"{survey.path} has no trace spacing and no GPS track. Give --trace-spacing.")
        traces, metres = survey.stations
        if traces[-1] == survey.traces - 1 and len(traces) > 1:
            # The last trace is as wide as those before it.
            step_m = (metres[-1] - metres[-2]) / (traces[-1] - traces[-2])
            traces, metres = np.append(traces, survey.traces), np.append(metres, metres[-1] + step_m)
        self._traces = np.unique(traces.clip(0, survey.traces))
        self._metres = np.interp(self._traces, traces, metres)
        self._x = np.append(0, np.abs(np.diff(self._metres)).cumsum()) / metres_per_pixel
        self._traces_per_read = max(1, SAMPLES_PER_READ // survey.samples_per_trace)
        self._survey = survey
        self.first_trace, self.end_trace = int(self._traces[0]), int(self._traces[-1])
        if not 0.5 < self._x[-1] <= MAX_COLUMNS_PER_TRACE * survey.traces:
            raise UserError(
                f"{survey.path} has {survey.traces:,} traces over {self._x[-1] * metres_per_pixel:g} m, "
                f"which make no image at {metres_per_pixel:.3g} m a pixel. Give the right --trace-spacing."
            )
        self.width = round(self._x[-1])

    def traces(self, x: ArrayLike) -> np.ndarray:
        """The fractional trace at `x` pixels from the image's left edge."""
        return np.interp(np.asarray(x, float), self._x, self._traces)

    def chainage_m(self, x: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(x, float), self._x, self._metres)

    def resample(self, level: Callable[[np.ndarray], np.ndarray], columns: np.ndarray) -> np.ndarray:
        """(rows, columns) at the rising `columns`, from what `level` makes of raw (samples, traces).

        A column is the mean of the traces it covers. One narrower than a trace is widened to a trace, which
        interpolates linearly. Traces are read in batches, since a halt can put any number in one column.
        """
        lefts, rights = self.traces([columns, columns + 1]).round(4)
        widening = (1 - (rights - lefts)).clip(min=0) / 2
        lefts = (lefts - widening).clip(self.first_trace, self.end_trace - 1)
        rights = (rights + widening).clip(self.first_trace + 1, self.end_trace)
        begin, finish = int(lefts.min()), int(np.ceil(rights.max()))

        def batch(first: int, end: int) -> np.ndarray:
            raw, shares = self._survey.read(first, end), _shares(lefts, rights, first, end)
            used = np.flatnonzero(np.bincount(shares.indices))
            if len(used) < 0.9 * (end - first):
                raw, shares = raw[:, used], shares[:, used]
            return shares @ level(raw).T

        cuts = [*range(begin, finish, self._traces_per_read), finish]
        return reduce(np.add, starmap(batch, pairwise(cuts))).T


def _shares(lefts: np.ndarray, rights: np.ndarray, first: int, end: int) -> sparse.csr_array:
    """(columns, end - first): the share that each of the traces `first:end` has in each column."""
    starts = np.floor(lefts).clip(first, end).astype(int)
    counts = np.ceil(rights).clip(first, end).astype(int) - starts
    offsets = np.append(0, counts.cumsum())
    columns = np.repeat(np.arange(len(lefts)), counts)
    traces = np.arange(offsets[-1]) + (starts - offsets[:-1])[columns]
    covered = np.minimum(rights[columns], traces + 1) - np.maximum(lefts[columns], traces)
    shares = (covered / (rights - lefts)[columns]).astype(np.float32)
    return sparse.csr_array((shares, traces - first, offsets), shape=(len(lefts), end - first))
