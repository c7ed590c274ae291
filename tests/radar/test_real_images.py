"""Preprocessing on files from real instruments. Steel is the greatest rise in permittivity there is."""

from dataclasses import replace

import numpy as np
import pytest

from gpr_lightning.radar.defaults import default_imaging
from gpr_lightning.radar.reading import find_surveys, read_survey
from gpr_lightning.radar.survey import Stations
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.survey import SurveyOptions


def image_of(survey, **options):
    options = SurveyOptions(**options)
    return SurveyImage(survey, default_imaging(survey, options), options)


def test_every_b_scan_has_contrast_without_being_burnt_out(real_data):
    surveys = [read_survey(path) for path in find_surveys([real_data / "raw"])]
    scans = [survey for survey in surveys if survey.traces > 10]
    assert len(scans) == 17
    for survey in scans:
        spaced = replace(survey, stations=survey.stations or Stations.evenly(survey.traces, 0.02))
        pixels = image_of(spaced).columns()
        assert 8 < pixels.std() < 45, survey.path
        assert np.median(pixels) == pytest.approx(128, abs=2), survey.path


@pytest.mark.parametrize(
    ("name", "rows"),
    [("gssi/fhwa/Lab_specimen_data.DZT", slice(25, 48)), ("ids/mrzamaniiii/LID10001.dt", slice(25, 60))],
)
def test_reinforcing_bars_are_black(real_data, name, rows):
    apexes = image_of(read_survey(real_data / "raw" / name)).columns()[rows]
    assert 128 - np.quantile(apexes, 0.02) > np.quantile(apexes, 0.98) - 128


def test_the_surface_is_told_from_the_wave_between_raised_antennas(real_data):
    (path,) = (real_data / "raw/segy").glob("*/*_*.seg")
    ground, air = (image_of(read_survey(path), coupling=way).calibration for way in ("ground", "air"))
    assert (ground.surface_ns, air.surface_ns) == pytest.approx((1.9, 4.1), abs=0.3)
