"""The radar, its mounting and the grids that a scan is computed on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from gpr_lightning.radar.wavelets import ricker_spectrum

# Above this multiple of its peak frequency a Ricker wavelet has 0.3% of its peak amplitude.
BAND_LIMIT = 3.0
# Extra road, and a share of extra time, absorb what the Fourier transforms wrap round.
ROAD_MARGIN_M = 2.8
TIME_MARGIN = 0.2


@dataclass(frozen=True, kw_only=True)
class Acquisition:
    """An image of `samples` by `traces` pixels, with the road surface on `surface_row`."""

    samples: int
    traces: int
    window_ns: float
    length_m: float
    surface_row: int
    peak_ghz: float
    height_m: float
    # Standard deviation of the height.
    bounce_m: float
    # The horizontal wavenumber, over the wavenumber in air, at which the two-way beam falls to 1/e.
    beam: float
    # The share of an echo that the antenna sends back down.
    antenna_echo: float
    # The beam blurs the road, so the ground is computed on cells of several traces.
    traces_per_cell: int

    @property
    def interval_ns(self) -> float:
        return self.window_ns / self.samples

    @property
    def spacing_m(self) -> float:
        return self.length_m / self.traces

    @property
    def cell_m(self) -> float:
        return self.spacing_m * self.traces_per_cell

    @property
    def period_samples(self) -> float:
        return 1 / (self.peak_ghz * self.interval_ns)

    @property
    def image_times_ns(self) -> np.ndarray:
        """Two-way time from the surface to each image row."""
        return (np.arange(self.samples) - self.surface_row) * self.interval_ns

    @cached_property
    def cells(self) -> int:
        return fft.next_fast_len(round((self.length_m + ROAD_MARGIN_M) / self.cell_m), real=True)

    @cached_property
    def positions_m(self) -> np.ndarray:
        """Each cell's distance from the image's left edge. The margin lies beyond the right edge."""
        return np.arange(self.cells) * self.cell_m + self.spacing_m / 2

    @cached_property
    def record_samples(self) -> int:
        return fft.next_fast_len(round(self.samples * (1 + TIME_MARGIN)), real=True)

    @cached_property
    def frequencies_ghz(self) -> np.ndarray:
        """The record's DFT frequencies, from zero to the top of the source's band."""
        frequencies = fft.rfftfreq(self.record_samples, self.interval_ns)
        return frequencies[frequencies <= BAND_LIMIT * self.peak_ghz]

    @cached_property
    def source(self) -> np.ndarray:
        """The emitted spectrum (frequencies,): a Ricker wavelet on `surface_row`, and the antenna's ring."""
        frequencies = self.frequencies_ghz
        ringing = 1 / (1 + 0.15 * np.exp(-1j * np.pi * frequencies / self.peak_ghz))
        delay = np.exp(-2j * np.pi * frequencies * self.surface_row * self.interval_ns)
        wavelet = ricker_spectrum(frequencies, self.peak_ghz, self.interval_ns)
        return (wavelet * ringing * delay).astype(np.complex64)

    @cached_property
    def pulse(self) -> np.ndarray:
        """The emitted wave (record_samples,), as a calibration on a metal plate would measure it."""
        return fft.irfft(self.source, self.record_samples)
