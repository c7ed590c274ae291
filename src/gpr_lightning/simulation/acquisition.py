"""The radar, its mounting and the grids that a scan is computed on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from gpr_lightning.radar.wavelets import ricker_spectrum
from gpr_lightning.settings.imaging import Imaging

# Above this multiple of its peak frequency a Ricker wavelet has 0.3% of its peak amplitude.
BAND_LIMIT = 3.0
# Extra road, and a share of extra time, absorb what the Fourier transforms wrap round.
ROAD_MARGIN_M = 2.8
TIME_MARGIN = 0.2


@dataclass(frozen=True, kw_only=True)
class Acquisition:
    """A scan of `traces` traces, sampled as the pixels of `imaging` are."""

    imaging: Imaging
    traces: int
    height_m: float
    # Standard deviation of the height.
    bounce_m: float
    # The horizontal wavenumber, over the wavenumber in air, at which the two-way beam falls to 1/e.
    beam: float
    # The share of an echo that the antenna sends back down.
    antenna_echo: float
    # The wave that passes straight to the receiver, which on the ground arrives with the surface echo.
    direct_wave: float = 0.0
    # The beam blurs the road, so the ground is computed on cells of several traces.
    traces_per_cell: int

    def over(self, traces: int) -> "Acquisition":
        return replace(self, traces=traces)

    @property
    def interval_ns(self) -> float:
        return self.imaging.ns_per_pixel

    @property
    def spacing_m(self) -> float:
        return self.imaging.metres_per_pixel

    @property
    def length_m(self) -> float:
        return self.traces * self.spacing_m

    @property
    def peak_ghz(self) -> float:
        return self.imaging.antenna_mhz / 1000

    @property
    def cell_m(self) -> float:
        return self.spacing_m * self.traces_per_cell

    @cached_property
    def cells(self) -> int:
        return fft.next_fast_len(round((self.length_m + ROAD_MARGIN_M) / self.cell_m), real=True)

    @cached_property
    def positions_m(self) -> np.ndarray:
        """Each cell's distance from the image's left edge. The margin lies beyond the right edge."""
        return np.arange(self.cells) * self.cell_m + self.spacing_m / 2

    @cached_property
    def record_samples(self) -> int:
        return fft.next_fast_len(round(self.imaging.rows * (1 + TIME_MARGIN)), real=True)

    @cached_property
    def frequencies_ghz(self) -> np.ndarray:
        """The record's DFT frequencies, from zero to the top of the source's band."""
        frequencies = fft.rfftfreq(self.record_samples, self.interval_ns)
        return frequencies[frequencies <= BAND_LIMIT * self.peak_ghz]

    @cached_property
    def source(self) -> np.ndarray:
        """The emitted spectrum (frequencies,): a Ricker wavelet on the surface row, with ringing."""
        frequencies = self.frequencies_ghz
        ringing = 1 / (1 + 0.15 * np.exp(-1j * np.pi * frequencies / self.peak_ghz))
        delay = np.exp(-2j * np.pi * frequencies * self.imaging.surface_row * self.interval_ns)
        wavelet = ricker_spectrum(frequencies, self.peak_ghz, self.interval_ns)
        return (wavelet * ringing * delay).astype(np.complex64)
