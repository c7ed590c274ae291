"""Files from real instruments, against values decoded independently."""

import hashlib
import json

import numpy as np
import pytest

from gpr_lightning.radar.reading import read_survey

KEYS = (
    "samples_per_trace",
    "traces",
    "channels",
    "bias",
    "time_window_ns",
    "sample_interval_ns",
    "trace_spacing_m",
    "antenna_mhz",
)


@pytest.fixture(scope="module")
def surveys(real_data):
    files = json.loads((real_data / "raw/expected.json").read_bytes())["files"]
    return {name: (read_survey(real_data / "raw" / name), expected) for name, expected in files.items()}


def test_header_values(surveys):
    assert len({survey.format for survey, _ in surveys.values()}) == 7
    for name, (survey, expected) in surveys.items():
        assert (survey.format, survey.trigger) == (expected["format"], expected["trigger"]), name
        wanted = {key: expected[key] for key in KEYS}
        if "antenna_separation_m" in expected["header"]:
            wanted["antenna_separation_m"] = expected["header"]["antenna_separation_m"]
        for key, value in wanted.items():
            assert getattr(survey, key) == (value and pytest.approx(value, rel=1e-6)), (name, key)


def test_samples(surveys):
    for name, (survey, expected) in surveys.items():
        stored = survey.read_stored()
        assert stored.dtype == expected["stored_type"], name
        assert hashlib.sha256(stored.T.tobytes()).hexdigest() == expected["sha256_of_samples"], name
        centred = survey.read()
        for point in expected["raw_samples"][2:]:
            assert centred[point["sample"], point["trace"]] == np.float32(
                point["value"] - expected["bias"]
            ), name


@pytest.mark.parametrize("name", ["mala/impdar/ten_col.rd3", "dt1/rgpr_flagogna/XLINE001.DT1"])
def test_fixes(surveys, name):
    survey, expected = surveys[name]
    for fix in (expected["gps"]["first"], expected["gps"]["last"]):
        assert survey.track.locate(fix["trace_as_written"] - 1) == pytest.approx(
            (fix["lat"], fix["lon"]), abs=1e-8
        )


def test_coordinates_without_a_fix_are_no_track(surveys):
    survey, _ = surveys["gssi/impdar/test_gssi.DZT"]
    assert survey.track is None
    assert survey.stations is None


def test_only_faulty_files_have_warnings(surveys):
    assert {name for name, (survey, _) in surveys.items() if survey.warnings} == {
        "dt1/gprpy_warr/XLINE00.DT1",
        "dt1/rgpr_flagogna/XLINE001.DT1",
        "gssi/impdar/test_gssi.DZT",
        "mala/impdar/ten_col.rd3",
    }
