import numpy as np
import pytest
from scipy.constants import speed_of_light

from gpr_lightning.simulation.layers import Layer, mix, reflectivity, two_way_ns

FREQUENCIES_GHZ = np.linspace(0.1, 2.2, 22)


def layer(thickness_m, permittivity):
    return Layer(np.array([thickness_m]), np.array([permittivity]))


def transfer_matrix_reflection(stack, frequency_ghz):
    """The characteristic-matrix method of thin-film optics, which shares no step with the recursion."""
    wavenumber = 2 * np.pi * frequency_ghz * 1e9 / speed_of_light
    matrix = np.eye(2)
    for thickness_m, permittivity in stack[:-1]:
        index = np.sqrt(permittivity)
        cos, sin = np.cos(wavenumber * index * thickness_m), np.sin(wavenumber * index * thickness_m)
        matrix = matrix @ np.array([[cos, 1j * sin / index], [1j * index * sin, cos]])
    electric, magnetic = matrix @ [1, np.sqrt(stack[-1][1])]
    return (electric - magnetic) / (electric + magnetic)


@pytest.mark.parametrize(("permittivity", "expected"), [(1, 0), (4, -1 / 3), (9, -0.5), (81, -0.8)])
def test_a_half_space_gives_the_fresnel_coefficient(permittivity, expected):
    np.testing.assert_allclose(reflectivity([layer(1, permittivity)], FREQUENCIES_GHZ), expected, atol=1e-6)


def test_a_quarter_wave_coating_cancels_the_echo():
    quarter_wave_m = speed_of_light / 1e9 / 2 / 4
    response = reflectivity([layer(quarter_wave_m, 4), layer(1, 16)], np.array([1.0, 2.0]))
    np.testing.assert_allclose(response[:, 0], [0, -0.6], atol=1e-5)


@pytest.mark.parametrize("gap", [(0.015, 1 + 0j), (0.002, 81 - 12j)])
def test_a_lossy_stack_with_a_gap_matches_the_transfer_matrix(gap):
    stack = [(0.18, 5.3 - 0.1j), gap, (0.2, 7 - 0.3j), (0.25, 9 - 0.2j), (1, 13 - 1j)]
    expected = [transfer_matrix_reflection(stack, frequency) for frequency in FREQUENCIES_GHZ]
    response = reflectivity([layer(*entry) for entry in stack], FREQUENCIES_GHZ)
    np.testing.assert_allclose(response[:, 0], expected, atol=1e-4)


def test_two_way_time():
    assert two_way_ns([layer(0.15, 4), layer(0.1, 9)]) == pytest.approx(1.2e9 / speed_of_light)


def test_mixing_runs_from_the_host_to_the_filler():
    np.testing.assert_allclose(mix(np.full(3, 9.0), 1, np.array([0, 0.5, 1])), [9, 4, 1])
