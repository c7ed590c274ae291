"""Echoes that gprMax 4.0.2 computed for the models of benchmarks/gprmax_check.py."""

import runpy
from pathlib import Path

import pytest

CHECK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/gprmax_check.py"))


@pytest.mark.parametrize(
    ("name", "time_ns", "height"),
    [
        ("intact", 6.62, -0.072),
        ("air_gap", 6.43, 0.376),
        ("water_gap", 6.50, -0.538),
        ("debonding", 6.50, 0.382),
        ("seepage", 6.53, -0.526),
    ],
)
def test_the_top_of_the_lower_base_echoes_as_in_a_full_wave_model(name, time_ns, height):
    layers = CHECK["PAVEMENTS"][name]
    survey = CHECK["simulate"](layers)
    our_ns, our_height = CHECK["echo"](CHECK["levelled"](survey, survey.read()), layers[:2])
    assert our_ns == pytest.approx(time_ns, abs=0.03)
    assert our_height * CHECK["spreading"](layers[:2]) == pytest.approx(height, rel=0.1)
