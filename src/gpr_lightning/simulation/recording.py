"""The raw radargram that a radar records over a pavement."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from gpr_lightning.radar.phasors import phasor
from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.diffraction import beam_pattern, moveout
from gpr_lightning.simulation.inclusions import Inclusion
from gpr_lightning.simulation.layers import LIGHT_M_PER_NS, Layer, reflectivity, two_way_ns
from gpr_lightning.simulation.profiles import undulation

CLUTTER_DECAY_PER_NS = 0.07
BOUNCE_SCALE_M = 0.6


@dataclass(frozen=True)
class Site:
    """A stretch of road, and what disturbs its scan.

    `clutter` is the deviation of the aggregate's reflectivity, and `noise` that of the receiver's samples
    before its band limit, both relative to the emitted pulse. `sway` (traces,) is the antenna's bounce in
    deviations, and is drawn if not given.
    """

    pavement: Sequence[Layer]
    inclusions: Sequence[Inclusion] = ()
    clutter: float = 0.0
    noise: float = 0.0
    sway: np.ndarray | None = None


def record(site: Site, radar: Acquisition, rng: np.random.Generator) -> np.ndarray:
    """The float32 radargram (record_samples, traces), in units of the emitted pulse."""
    plane_waves = _ground_echoes(site, radar) + _clutter(site, radar, rng)
    echoes = _at_traces(plane_waves * beam_pattern(radar), radar)

    bounce_m = radar.bounce_m * (draw_sway(rng, radar) if site.sway is None else site.sway)
    round_trip = (4 * np.pi / LIGHT_M_PER_NS * radar.frequencies_ghz).astype(np.float32)[:, None]
    delay = phasor(-round_trip * (radar.height_m + bounce_m).astype(np.float32))
    echoes *= delay
    echoes += radar.antenna_echo * echoes**2 + radar.direct_wave * delay
    echoes *= radar.source[:, None]
    echoes += site.noise * radar.record_samples**0.5 * _white(rng, echoes.shape)
    return fft.irfft(echoes, radar.record_samples, axis=0)


def draw_sway(rng: np.random.Generator, radar: Acquisition) -> np.ndarray:
    return undulation(rng, radar.traces, radar.spacing_m, BOUNCE_SCALE_M)


def _ground_echoes(site: Site, radar: Acquisition) -> np.ndarray:
    """(frequencies, wavenumbers): the sound road, and what each inclusion alone changes in it."""
    sound = reflectivity(site.pavement, radar.frequencies_ghz)
    plane_waves = fft.fft(sound, axis=1)
    for inclusion in site.inclusions:
        change = np.zeros_like(sound)
        altered = reflectivity(inclusion.stack(site.pavement), radar.frequencies_ghz)
        change[:, inclusion.cells] = altered - sound[:, inclusion.cells]
        plane_waves += fft.fft(change, axis=1) * moveout(inclusion.overburden(site.pavement), radar)
    return plane_waves


def _clutter(site: Site, radar: Acquisition, rng: np.random.Generator) -> np.ndarray:
    """(frequencies, wavenumbers): single scattering from aggregate, which is coarser below the asphalt."""
    frequencies = len(radar.frequencies_ghz)
    times_ns = np.linspace(0, radar.record_samples * radar.interval_ns, frequencies, endpoint=False)
    coarseness = np.where(times_ns < two_way_ns(site.pavement[:1]).mean(), 0.5, 1.0)
    strength = site.clutter * coarseness * np.exp(-CLUTTER_DECAY_PER_NS * times_ns) * radar.cells**0.5
    return fft.fft(strength.astype(np.float32)[:, None] * _white(rng, (frequencies, radar.cells)), axis=0)


def _at_traces(plane_waves: np.ndarray, radar: Acquisition) -> np.ndarray:
    """(frequencies, wavenumbers) to (frequencies, traces), interpolating between cells."""
    padded = np.zeros((len(plane_waves), radar.cells * radar.traces_per_cell), np.complex64)
    half = radar.cells // 2
    padded[:, :half] = plane_waves[:, :half]
    padded[:, -half:] = plane_waves[:, -half:]
    return fft.ifft(padded, axis=1, overwrite_x=True)[:, : radar.traces] * radar.traces_per_cell


def _white(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Complex white noise of unit power. Uniform draws are cheap, and a transform makes them Gaussian."""
    parts = rng.random((*shape, 2), dtype=np.float32)
    return ((parts - 0.5) * 6**0.5).view(np.complex64)[..., 0]
