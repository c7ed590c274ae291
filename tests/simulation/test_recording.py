from dataclasses import replace

import numpy as np
import pytest
from scipy import fft
from scipy.signal import hilbert

from gpr_lightning.radar.filters import deconvolution
from gpr_lightning.simulation import crack_cavity, interlayer
from gpr_lightning.simulation.inclusions import Inclusion
from gpr_lightning.simulation.layers import Layer
from gpr_lightning.simulation.recording import Site, record

LIGHT_M_PER_NS = 0.2998
AIR_COUPLED = replace(interlayer.RADAR, bounce_m=0.0, antenna_echo=0.0)
GROUND_COUPLED = replace(crack_cavity.RADAR, height_m=0.0, bounce_m=0.0, antenna_echo=0.0, direct_wave=0.0)


def flat(radar, *layers):
    return [Layer(*(np.full(radar.cells, value) for value in layer)) for layer in layers]


def body(cells, cover_m, thickness_m, permittivity):
    cover, *fill = (np.full(len(cells), value) for value in (cover_m, thickness_m, permittivity))
    return Inclusion(0, cells, cover, [Layer(*fill)])


def echoes(radar, pavement, *inclusions):
    raw = record(Site(pavement, inclusions), radar, np.random.default_rng(0))
    frequencies = radar.frequencies_ghz
    emitted = radar.source * np.exp(2j * np.pi * frequencies * row_at(radar, 0) * radar.interval_ns)
    response = deconvolution(frequencies, emitted * radar.interval_ns, radar.peak_ghz)
    return fft.irfft(fft.rfft(raw, axis=0)[: len(frequencies)] * response[:, None], len(raw), axis=0)


def row_at(radar, time_ns):
    return radar.imaging.surface_row + time_ns / radar.interval_ns


def test_interfaces_arrive_on_time_with_their_fresnel_amplitudes():
    radar = AIR_COUPLED
    trace = echoes(radar, flat(radar, (0.3, 4), (0.25, 9), (1, 16)))[:, 500]
    optical_paths_m = np.cumsum([radar.height_m, 0.3 * 2, 0.25 * 3])
    amplitudes = [-1 / 3, (1 - 1 / 9) * -1 / 5, (1 - 1 / 9) * (1 - 1 / 25) * -1 / 7]
    for path_m, amplitude in zip(optical_paths_m, amplitudes, strict=True):
        expected_row = row_at(radar, 2 * path_m / LIGHT_M_PER_NS)
        start = round(expected_row) - 7
        row = start + trace[start : start + 15].argmin()
        assert row == pytest.approx(expected_row, abs=0.6)
        assert trace[row] == pytest.approx(amplitude, rel=0.06)


@pytest.mark.parametrize(("thickness_m", "permittivity"), [(0.002, 1), (0.0001, 81)])
def test_a_thin_gap_differentiates_the_wavelet(thickness_m, permittivity):
    radar, host = AIR_COUPLED, 6.25
    pavement = flat(radar, (1, host), (1, host))
    gap = body(np.arange(radar.cells), 0.3, thickness_m, permittivity)
    trace = (echoes(radar, pavement, gap) - echoes(radar, pavement))[:, 500]

    arrival_ns = 2 * (radar.height_m + (0.3 + thickness_m / 2) * host**0.5) / LIGHT_M_PER_NS
    rate = np.pi * radar.peak_ghz
    phase = rate * (np.arange(len(trace)) - row_at(radar, arrival_ns)) * radar.interval_ns
    ricker_slope = rate * (4 * phase**3 - 6 * phase) * np.exp(-(phase**2))
    thin_sheet_ns = thickness_m * (host - permittivity) / (2 * host**0.5 * LIGHT_M_PER_NS)
    expected = (1 - (1.5 / 3.5) ** 2) * thin_sheet_ns * ricker_slope
    near = np.abs(phase) < 4
    np.testing.assert_allclose(trace[near], expected[near], atol=0.06 * expected.max())


def scattered_envelope(radar, cell, depth_m):
    pavement = flat(radar, (2, 6.25), (1, 6.25))
    point = body(np.array([cell]), depth_m, 0.002, 1)
    return np.abs(hilbert(echoes(radar, pavement, point) - echoes(radar, pavement), axis=0))


@pytest.mark.parametrize("offset", [-40, -20, 0, 10, 30, 40])
def test_a_point_under_a_ground_coupled_antenna_draws_a_hyperbola(offset):
    radar = GROUND_COUPLED
    arrival_ns = 2 * np.hypot(0.6, offset * radar.spacing_m) * 2.5 / LIGHT_M_PER_NS
    row = scattered_envelope(radar, 200, 0.6)[:, 200 + offset].argmax()
    assert row == pytest.approx(row_at(radar, arrival_ns), abs=1.5)


@pytest.mark.parametrize("offset", [-18, 0, 12, 21])
def test_a_point_under_an_air_coupled_antenna_follows_the_refracted_ray(offset):
    radar, offset_m = AIR_COUPLED, offset * AIR_COUPLED.spacing_m
    entries_m = np.linspace(0, offset_m, 500)
    paths_m = np.hypot(radar.height_m, entries_m) + 2.5 * np.hypot(0.5, offset_m - entries_m)
    row = scattered_envelope(radar, 150, 0.5)[:, 150 * radar.traces_per_cell + offset].argmax()
    assert row == pytest.approx(row_at(radar, 2 * paths_m.min() / LIGHT_M_PER_NS), abs=1.5)


def test_bounce_moves_the_surface_echo_by_the_change_in_height():
    radar = replace(AIR_COUPLED, bounce_m=0.03)
    rows = echoes(radar, flat(radar, (1, 6.25))).argmin(axis=0)
    assert rows.std() * radar.interval_ns * LIGHT_M_PER_NS / 2 == pytest.approx(0.03, rel=0.05)
