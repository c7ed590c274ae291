import csv

import numpy as np
import pytest

from gpr_lightning import UserError, read_survey
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.imaging import PRESETS
from gpr_lightning.simulation.road import PIECE_TRACES
from gpr_lightning.simulation.survey_file import write_survey


def defects_in(folder):
    with (folder / "true_defects.csv").open() as stream:
        return [
            {key: value if key == "class" else float(value) for key, value in row.items()}
            for row in csv.DictReader(stream)
        ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    write_survey(folder, "interlayer", 0.8, seed=1)
    return folder


@pytest.fixture(scope="module")
def image(folder):
    return SurveyImage(read_survey(folder / "survey.rd3"), PRESETS["interlayer"])


def test_the_files_read_as_a_marked_survey_whose_gps_agrees_with_its_wheel(image):
    survey = image.survey
    assert (survey.traces, survey.antenna_mhz, survey.coupling, survey.simulated) == (
        40_200,
        750,
        "air",
        True,
    )
    assert image.warnings == ()
    assert survey.track.distances_m()[-1] == pytest.approx(image.length_m, abs=0.1) == 800


def test_faint_and_13_m_defects_are_among_those_listed(folder):
    defects = defects_in(folder)
    assert len(defects) > 80
    assert sum(defect["severity"] < 0.25 for defect in defects) > 0.08 * len(defects)
    assert sum(defect["end_m"] - defect["start_m"] > 12.99 for defect in defects) == 4


def test_plain_defects_show_their_polarity_from_end_to_end_where_they_are_listed(folder, image):
    imaging, right = image.imaging, []
    for defect in (defect for defect in defects_in(folder) if defect["severity"] > 0.5):
        start, stop = (round(defect[end] / imaging.metres_per_pixel) for end in ("start_m", "end_m"))
        row = imaging.surface_row + round(defect["time_ns"] / imaging.ns_per_pixel)
        sign = 1 if defect["class"] == "debonding" else -1
        patch = sign * (image.columns(start + 8, stop - 8)[row - 4 : row + 3] - 128.0)
        right.append(np.quantile(patch.max(axis=0), 0.05) > 50)
    assert np.mean(right) > 0.95


def test_the_survey_is_as_cluttered_as_the_training_scans(image, scans):
    training = np.hstack([scan.image for scan in scans["interlayer"]])
    levels = [np.abs(pixels[30:, ::9] - 128.0).mean() for pixels in (image.columns(), training)]
    assert levels[0] == pytest.approx(levels[1], rel=0.1)


def test_the_road_has_no_steps_where_its_pieces_meet(image):
    seams = range(PIECE_TRACES, image.width, PIECE_TRACES)
    steps = np.mean([np.diff(image.survey.read(seam - 40, seam + 60)).std(axis=0) for seam in seams], axis=0)
    assert steps.max() < 1.15 * np.median(steps)


def test_a_shorter_survey_is_the_start_of_a_longer_one_and_another_seed_is_not(tmp_path, folder):
    for seed in (1, 2):
        write_survey(tmp_path / str(seed), "interlayer", 0.05, seed)
    longer = (folder / "survey.rd3").read_bytes()
    assert [longer.startswith((tmp_path / seed / "survey.rd3").read_bytes()) for seed in "12"] == [
        True,
        False,
    ]
    assert max(defect["end_m"] for defect in defects_in(tmp_path / "1")) < 50.02


def test_a_ground_coupled_survey_shows_its_cavities_white_on_top(tmp_path):
    write_survey(tmp_path, "crack_cavity", 0.06)
    imaging = PRESETS["crack_cavity"]
    pixels = SurveyImage(read_survey(tmp_path / "survey.rd3"), imaging).columns()
    roofs = [
        pixels[
            imaging.surface_row + round(defect["time_ns"] / imaging.ns_per_pixel) + 1,
            round((defect["start_m"] + defect["end_m"]) / 2 / imaging.metres_per_pixel),
        ]
        for defect in defects_in(tmp_path)
        if defect["class"] == "cavity" and defect["severity"] > 0.5
    ]
    assert len(roofs) > 2
    assert min(roofs) > 200


@pytest.mark.parametrize("km", [0, -1, 1e6, float("nan")])
def test_an_impossible_length_is_refused_before_writing(tmp_path, km):
    with pytest.raises(UserError, match="km long"):
        write_survey(tmp_path, "interlayer", km)
    assert not list(tmp_path.iterdir())
