import numpy as np
import pytest

from gpr_lightning.radar.amplitude import to_grey
from gpr_lightning.radar.filters import band_pass, dewow


@pytest.mark.parametrize(("frequency_ghz", "gain"), [(0.02, 0), (0.2, 0.5), (0.6, 1), (1.8, 0.5), (4.5, 0)])
def test_the_band_pass_halves_its_corners(frequency_ghz, gain):
    assert band_pass(np.array(frequency_ghz), 0.2, 1.8) == pytest.approx(gain, abs=0.03)


def test_dewow_takes_away_offset_and_drift_but_not_the_pulse():
    rows = np.arange(400.0)[:, None]
    tone = np.sin(2 * np.pi * rows / 14)
    slow = 2000 + 3 * np.exp(-rows / 300)
    np.testing.assert_allclose(dewow(tone + slow, 14)[50:-50], tone[50:-50], atol=0.01)


def test_dewow_is_a_symmetric_matrix():
    matrix = dewow(np.eye(60), 7)
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-12)


def test_zero_is_mid_grey_and_negative_is_black():
    amplitudes = np.array([[-9, -0.2, -0.1, 0, 0.1, 0.2, 9]])
    assert to_grey(amplitudes, np.array([640])).tolist() == [[0, 0, 64, 128, 192, 255, 255]]
