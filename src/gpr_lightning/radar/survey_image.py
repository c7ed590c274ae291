"""A survey of any length as one preprocessed image, of which only the columns asked for are computed."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from gpr_lightning.radar import background
from gpr_lightning.radar.amplitude import to_grey
from gpr_lightning.radar.calibration import Calibration, calibrate
from gpr_lightning.radar.column_grid import ColumnGrid
from gpr_lightning.radar.survey import Survey
from gpr_lightning.settings.imaging import Imaging
from gpr_lightning.settings.survey import SurveyOptions

PAGE_COLUMNS = 2048
COARSE_COLUMNS_PER_TRACE = 4


class SurveyImage:
    """`survey` at the scale of `imaging`. `x` and `y` are pixels from the image's left and top edges.

    The image is computed in pages whose places are fixed by the survey. No pixel therefore depends on which
    columns were asked for, and only a few pages are in memory. Show `warnings` to the user.
    """

    def __init__(
        self,
        survey: Survey,
        imaging: Imaging,
        options: SurveyOptions | None = None,
        calibration: Calibration | None = None,
    ) -> None:
        self.survey, self.imaging = survey, imaging
        self._grid = ColumnGrid(survey, imaging.metres_per_pixel)
        options = options or SurveyOptions()
        self.calibration = calibration or calibrate(survey, imaging, options)
        self.width, self.height = self._grid.width, imaging.rows
        self.length_m = self.width * imaging.metres_per_pixel
        self.peak_mhz = self.calibration.peak_mhz
        self.warnings = (*survey.warnings, *self._doubts(), *self.calibration.warnings)
        if not (options.coupling or survey.coupling):
            self.warnings += (
                f"The file does not say where the antenna was, so it is taken as {imaging.coupling}-coupled. "
                "Polarity and depth depend on this: give --coupling air or --coupling ground.",
            )

        window_m = imaging.preprocessing.background_m or imaging.metres_per_pixel * PAGE_COLUMNS
        self._edges = background.block_edges(self.width, window_m / imaging.metres_per_pixel)
        self._blocks = len(self._edges) - 1
        self._page_blocks = max(1, PAGE_COLUMNS // int(self._edges[1]))
        self._page_starts = self._edges[: -1 : self._page_blocks]
        self._levelled_pages, self._mean_pages, self._grey_pages = _Recent(3), _Recent(32), _Recent(6)

    def columns(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """A new uint8 array (height, columns) of `start:stop`, which is cut to the image as a slice is."""
        start, stop, _ = slice(start, stop).indices(self.width)
        pixels = np.empty((self.height, max(0, stop - start)), np.uint8)
        first, end = np.searchsorted(self._page_starts, [start + 1, stop]).tolist()
        for page in range(first - 1, end) if stop > start else ():
            left = int(self._page_starts[page])
            part = self._grey_pages.fetch(page, self._grey)[:, max(0, start - left) : stop - left]
            pixels[:, max(0, left - start) :][:, : part.shape[1]] = part
        return pixels

    def chainage_m(self, x: ArrayLike) -> np.ndarray:
        """It falls with `x` on a line that was surveyed backwards."""
        return self._grid.chainage_m(x)

    def time_ns(self, y: ArrayLike) -> np.ndarray:
        """Two-way time from the road surface."""
        return self.imaging.time_ns(y)

    def locate(self, x: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Latitude and longitude. NaN without GPS, and beyond its first and last fix."""
        traces = self._grid.traces(x).clip(max=self.survey.traces - 1)
        if not self.survey.track:
            return np.full_like(traces, np.nan), np.full_like(traces, np.nan)
        return self.survey.track.locate(traces)

    def _page_edges(self, page: int) -> np.ndarray:
        return self._edges[page * self._page_blocks :][: self._page_blocks + 1]

    def _page_columns(self, page: int) -> np.ndarray:
        return np.arange(*self._page_edges(page)[[0, -1]])

    def _levelled(self, page: int) -> np.ndarray:
        return self._grid.resample(self.calibration.level, self._page_columns(page))

    def _means(self, page: int) -> np.ndarray:
        edges = self._page_edges(page)
        return background.block_means(self._levelled_pages.fetch(page, self._levelled), edges - edges[0])

    def _grey(self, page: int) -> np.ndarray:
        shared = self._background(page) if self.imaging.preprocessing.background_m else 0
        echoes = self._levelled_pages.fetch(page, self._levelled) - shared
        return np.ascontiguousarray(to_grey(echoes, self.calibration.gains))

    def _background(self, page: int) -> np.ndarray:
        """(rows, the page's columns). It takes a block beyond each end to join the neighbouring pages."""
        size = self._page_blocks
        blocks = np.arange(max(0, page * size - 1), min(self._blocks, (page + 1) * size + 1))
        members = background.windows(blocks, self._blocks)
        pages = range(members.min() // size, members.max() // size + 1)
        means = np.vstack([self._mean_pages.fetch(other, self._means) for other in pages])
        means = means[members.min() - pages[0] * size : members.max() - pages[0] * size + 1]
        quiet = background.quiet_means(means, members - members.min(), self.imaging.period_rows)
        edges = self._edges[blocks[0] : blocks[-1] + 2]
        return background.between_blocks(quiet, edges, self._page_columns(page))

    def _doubts(self) -> list[str]:
        doubts, covered = [], self._grid.end_trace - self._grid.first_trace
        if left_out := self.survey.traces - covered:
            doubts.append(f"{left_out:,} traces lie beyond the first or last GPS fix and are left out.")
        if self.width > COARSE_COLUMNS_PER_TRACE * covered:
            doubts.append(
                f"Traces are {self.length_m / covered:.3g} m apart and pixels "
                f"{self.imaging.metres_per_pixel:.3g} m, so short defects are blurred or missed."
            )
        return doubts


class _Recent:
    """The last `size` pages. `lru_cache` on a method would keep each image alive until a collection."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._pages: dict[int, np.ndarray] = {}

    def fetch(self, page: int, compute: Callable[[int], np.ndarray]) -> np.ndarray:
        value = self._pages[page] = self._pages.pop(page) if page in self._pages else compute(page)
        if len(self._pages) > self._size:
            del self._pages[next(iter(self._pages))]
        return value
