import numpy as np
import pytest
from scipy.signal import hilbert

from gpr_lightning.radar.amplitude import exponential_gain, linear_gain, to_grey
from gpr_lightning.radar.background import remove_background
from gpr_lightning.radar.filters import band_pass, deconvolve
from gpr_lightning.radar.time_zero import align, pick_surface

INTERVAL_NS = 0.1
PEAK_GHZ = 0.75
PERIOD_SAMPLES = 1 / (PEAK_GHZ * INTERVAL_NS)
ROWS = np.arange(220)[:, None]


def ricker(row):
    squared = (np.pi * (ROWS - row) / PERIOD_SAMPLES) ** 2
    return (1 - 2 * squared) * np.exp(-squared)


def ringing(row):
    return ricker(row) - 0.4 * ricker(row + 9) + 0.2 * ricker(row + 18)


@pytest.mark.parametrize("instrument", [1, -300])
def test_deconvolution_recovers_reflection_coefficients_whatever_the_instrument(instrument):
    radargram = instrument * (-0.4 * ringing(40) + 0.1 * ringing(120))
    result = deconvolve(radargram, instrument * ringing(25)[:, 0], INTERVAL_NS, PEAK_GHZ)
    np.testing.assert_allclose(result, -0.4 * ricker(40) + 0.1 * ricker(120), atol=0.006)


def test_deconvolution_turns_the_phase():
    result = deconvolve(ricker(100), ricker(25)[:, 0], INTERVAL_NS, PEAK_GHZ, phase_degrees=-90)
    np.testing.assert_allclose(result, hilbert(ricker(100), axis=0).imag, atol=0.015)


@pytest.mark.parametrize(("frequency_ghz", "gain"), [(0.02, 0), (0.2, 0.5), (0.6, 1), (1.8, 0.5), (4.5, 0)])
def test_band_pass_scales_a_tone_without_delaying_it(frequency_ghz, gain):
    tone = np.sin(2 * np.pi * frequency_ghz * INTERVAL_NS * np.arange(2000))[:, None]
    result = band_pass(tone, INTERVAL_NS, 0.2, 1.8)
    np.testing.assert_allclose(result[500:1500], gain * tone[500:1500], atol=0.03)


def test_the_surface_is_picked_between_samples_and_levelled():
    rows = np.linspace(25, 41, 50)
    radargram = -ricker(rows) - 2 * ricker(rows + 80)
    picked = pick_surface(radargram, search_samples=60)
    np.testing.assert_allclose(picked, rows, atol=0.03)
    level = np.tile(-ricker(20) - 2 * ricker(100), 50)
    np.testing.assert_allclose(align(radargram, picked, 20), level, atol=0.03)


def test_a_dead_trace_stays_silent():
    dead = np.zeros((100, 3), np.float32)
    assert not align(dead, pick_surface(dead, search_samples=500), 20).any()


@pytest.mark.parametrize("start", [0, 170, 350])
@pytest.mark.parametrize("amplitude", [-0.3, 0.3])
def test_background_removal_keeps_a_flat_defect_of_13_m_in_20(start, amplitude):
    defect = np.zeros((len(ROWS), 1000))
    defect[:, start : start + 650] = amplitude * ricker(100)
    background = -ricker(20) - 0.06 * ricker(100) + 0.2 * ricker(160)
    # A block astride an end can cancel the interface's echo and pass for quiet, so part of that echo stays.
    np.testing.assert_allclose(remove_background(background + defect, PERIOD_SAMPLES), defect, atol=0.03)


def test_background_removal_takes_fewer_traces_than_blocks():
    np.testing.assert_allclose(remove_background(np.tile(ricker(50), 3), PERIOD_SAMPLES), 0, atol=1e-12)


def test_gains_start_at_the_surface():
    ones, times_ns = np.ones((4, 1)), np.array([-5.0, 0, 10, 20])
    np.testing.assert_allclose(exponential_gain(ones, times_ns, db_per_ns=2)[:, 0], [1, 1, 10, 100])
    np.testing.assert_allclose(linear_gain(ones, times_ns, per_ns=0.5)[:, 0], [1, 1, 6, 11])


def test_grey_levels_do_not_depend_on_the_rest_of_the_image():
    amplitudes = np.array([[-9, -0.2, -0.1, 0, 0.1, 0.2, 9]])
    assert to_grey(amplitudes, full_scale=0.2).tolist() == [[0, 0, 64, 128, 192, 255, 255]]
    assert to_grey(amplitudes[:, 2:5], full_scale=0.2).tolist() == [[64, 128, 192]]
