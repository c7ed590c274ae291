"""Opening a survey, from Python and with `info`."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import typer
from numpy.testing import assert_array_equal
from typer.testing import CliRunner

from gpr_lightning.cli.info import info
from gpr_lightning.errors import UserError
from gpr_lightning.radar.reading import read_survey


def run_info(*arguments):
    app = typer.Typer()
    app.command()(info)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_names_in_any_case_with_spaces_and_two_suffixes(write_raw, noise):
    path = write_raw("Линия [1].rd3.RD3", noise())
    path.with_suffix(".rad").rename(path.with_name("линия [1].RD3.Rad"))
    assert read_survey(str(path)).traces == 5


def test_wrong_paths_say_what_is_wrong(write_raw, noise, tmp_path):
    path = write_raw("a.rd3", noise())
    header = path.with_suffix(".rad").rename(tmp_path / "b.rad")
    faults = {
        path: r"a\.rad",
        header: r"one of: \.rd3",
        tmp_path: "not a file",
        tmp_path / "c.dzt": "not exist",
    }
    for wrong, message in faults.items():
        with pytest.raises(UserError, match=message):
            read_survey(wrong)


def test_given_values_replace_the_files(write_raw, noise):
    path = write_raw("a.sgy", noise())
    survey = read_survey(path, sample_interval_ns=0.5, antenna_mhz=400, trace_spacing_m=2)
    assert (survey.time_window_ns, survey.times_ns[2], survey.antenna_mhz, survey.chainage_m(3)) == (
        55,
        1,
        400,
        6,
    )
    with pytest.raises(UserError, match="trace spacing"):
        read_survey(path, trace_spacing_m=0)


def test_a_cut_file_says_what_was_lost(write_raw, noise):
    path = write_raw("a.rd3", noise())
    os.truncate(path, 2 * 220 + 7)
    partial, missing = read_survey(path).warnings
    assert "within trace 3" in partial
    assert "last 3 are lost" in missing


def test_samples_that_are_not_finite_are_refused(write_raw, noise):
    radargram = noise("float32")
    radargram[7, 3] = np.nan
    with pytest.raises(UserError, match="trace 4"):
        read_survey(write_raw("a.sgy", radargram)).read(2)


def test_a_survey_pickles_and_its_arrays_are_copies(write_raw, noise):
    survey = pickle.loads(pickle.dumps(read_survey(write_raw("a.rd3", noise()))))
    survey.read_stored()[:] = 0
    assert_array_equal(survey.read(), noise())


def test_info_gives_null_for_what_is_unknown(write_raw, noise):
    path = write_raw("a.dzt", noise(), per_metre=0, antennas=["prototype"])
    summary = json.loads(run_info(path, "--json").stdout)
    known = {"samples_per_trace": 110, "traces": 5, "channels": 1, "time_window_ns": 27.5}
    assert summary.items() >= (known | dict.fromkeys(["trace_spacing_m", "antenna_mhz", "length_m"])).items()


def test_info_prints_lines_and_warnings(write_raw, noise):
    result = run_info(write_raw("a.rd3", noise(), keys={"LAST TRACE": 9, "ANTENNAS": "?"}))
    assert {"Length 0.20 m", "Antenna unknown"} <= {
        " ".join(line.split()) for line in result.stdout.splitlines()
    }
    assert "LAST TRACE is 9" in result.stderr


STREAM = """
import sys
from pathlib import Path
import psutil
from gpr_lightning.cli.info import info
from gpr_lightning.radar.reading import read_survey

before = psutil.Process().memory_info().rss
info(Path(sys.argv[1]))
survey = read_survey(sys.argv[1])
for start in range(0, 100_000, 2000):
    survey.read(start, start + 2000)
print(survey.traces, psutil.Process().memory_info().rss - before, "torch" in sys.modules)
"""


def test_a_million_traces_need_little_memory_and_no_torch(write_raw, noise):
    path = write_raw("a.rd3", noise(samples=512), keys={"LAST TRACE": 10**6})
    os.truncate(path, 1024 * 10**6)
    output = subprocess.run([sys.executable, "-c", STREAM, path], capture_output=True, text=True, check=True)
    path.unlink()
    traces, grown_bytes, has_torch = output.stdout.split()[-3:]
    assert (traces, has_torch) == ("1000000", "False")
    assert int(grown_bytes) < 40e6
