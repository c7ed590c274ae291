import json
import shutil

import numpy as np
import pytest
from PIL import Image

from gpr_lightning import UserError, read_survey
from gpr_lightning.data.loading import load_scans
from gpr_lightning.inference.joining import join_pieces
from gpr_lightning.inference.streaming import find_boxes
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.data import DataSettings
from gpr_lightning.settings.imaging import PRESETS, preset_imaging

SCALE = ("--preset", "interlayer", "--metres-per-pixel", 20 / 1005, "--ns-per-pixel", 20 / 210)


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


def copy_of(survey, folder, suffixes=(".rd3", ".rad", ".cor")):
    folder.mkdir(parents=True, exist_ok=True)
    for suffix in suffixes:
        shutil.copy(survey.with_suffix(suffix), folder)
    return folder / survey.name


def test_rows_lie_where_the_simulator_put_the_defects(tools, survey, predicted):
    rows, errors = tools.rows(predicted / "defects.csv"), []
    plain = [
        true for true in tools.rows(survey.with_name("true_defects.csv")) if float(true["severity"]) > 0.7
    ]
    for true in plain:
        alike = [row for row in rows if row["class"] == true["class"]]
        misses = np.array([column(alike, key) - float(true[key]) for key in ("start_m", "end_m", "time_ns")])
        errors.append(misses[:, abs(misses).sum(axis=0).argmin()])
    assert len(plain) > 20
    assert (np.median(np.abs(errors), axis=0) < [0.1, 0.1, 0.2]).all()
    np.testing.assert_allclose(column(rows, "depth_m"), column(rows, "time_ns") * 0.05, atol=0.002)
    assert {(row["class"], row["repair"], row["permittivity"]) for row in rows} == {
        ("debonding", "grouting", "9.0"),
        ("seepage", "grouting and drainage", "9.0"),
    }


def test_positions_follow_the_gps_file(tools, survey, predicted):
    fixes = np.loadtxt(survey.with_suffix(".cor"), usecols=(0, 3, 5))
    rows = tools.rows(predicted / "defects.csv")
    features = json.loads((predicted / "defects.geojson").read_text())["features"]

    def longitude_latitude(metres):
        return np.transpose([np.interp(metres * 1005 / 20 + 1, fixes[:, 0], fixes[:, i]) for i in (2, 1)])

    middles = longitude_latitude((column(rows, "start_m") + column(rows, "end_m")) / 2)
    np.testing.assert_allclose(
        np.c_[column(rows, "longitude"), column(rows, "latitude")], middles, atol=1e-6, rtol=0
    )
    ends = [feature["geometry"]["coordinates"][-1] for feature in features]
    np.testing.assert_allclose(ends, longitude_latitude(column(rows, "end_m")), atol=1e-6, rtol=0)
    assert [feature["properties"]["id"] for feature in features] == list(range(1, len(rows) + 1))


def test_python_gives_the_same_defects_as_the_command_and_as_the_whole_image(tools, survey, predicted):
    detector, rows = tools.detector(), tools.rows(predicted / "defects.csv")
    for scan in (read_survey(survey), str(survey)):
        found = detector.predict(scan, permittivity=9)
        for key in ("start_m", "length_m", "depth_m"):
            np.testing.assert_allclose(getattr(found, key), column(rows, key), atol=0.006)
    whole = SurveyImage(read_survey(survey), PRESETS["interlayer"]).columns()
    (in_image,) = find_boxes(detector.runner, detector.card.framing, [whole])
    in_image = join_pieces(in_image)
    assert sorted(in_image[in_image.scores >= 0.5].boxes.tolist()) == sorted(found.boxes.tolist())
    with pytest.raises(UserError, match="permitivity"):
        detector.predict(survey, permitivity=9)
    with pytest.raises(UserError, match="read_survey"):
        detector.predict(read_survey(survey), channel=1)


def test_an_unknown_scale_stops_until_the_options_give_it(tools, survey, predicted, tmp_path):
    with pytest.raises(UserError, match="with --metres-per-pixel, --ns-per-pixel"):
        tools.predict(tmp_path, survey, *SCALE[:2], imaging=None)
    rows = tools.predict(tmp_path, survey, *SCALE, "--permittivity", 9, imaging=None)
    assert rows == tools.rows(predicted / "defects.csv")


def test_another_antenna_stops_until_the_survey_is_scaled_to_it(tools, survey, predicted, tmp_path):
    imaging = preset_imaging("interlayer", antenna_mhz=1500)
    with pytest.raises(UserError, match=r"750 MHz.*1,500 MHz.*--scale-to-antenna"):
        tools.predict(tmp_path, survey, imaging=imaging)
    rows = tools.predict(tmp_path, survey, "--scale-to-antenna", "--permittivity", 9, imaging=imaging)
    assert rows == tools.rows(predicted / "defects.csv")


def test_a_bad_file_is_reported_and_the_rest_are_done(tools, survey, simulated_data, tmp_path):
    folder = tmp_path / "in"
    copy_of(survey, folder / "no gps", (".rd3", ".rad"))
    copy_of(survey, folder / "no header", (".rd3",))
    (folder / "broken.png").write_bytes(b"not a picture")
    shutil.copy(min(simulated_data.rglob("*.png")), folder / "=1+1 路.png")
    with pytest.raises(UserError, match=r"(?s)2 of 4 files.*no header.*broken\.png"):
        tools.predict(tmp_path / "out", folder)
    rows = tools.rows(tmp_path / "out" / "defects.csv")
    assert {(row["source"], bool(row["start_m"]), row["latitude"]) for row in rows} == {
        ("no gps/survey.rd3", True, ""),
        ("'=1+1 路.png", False, ""),
    }
    features = json.loads((tmp_path / "out" / "defects.geojson").read_bytes())["features"]
    assert [feature["geometry"] for feature in features] == [None] * len(rows)


def test_earlier_work_is_not_overwritten(tools, tmp_path):
    Image.new("L", (300, 200), 128).save(scan := tmp_path / "scan.png")
    assert tools.predict(tmp_path, scan, "--labels", "yolo") == []
    with pytest.raises(UserError, match="--overwrite"):
        tools.predict(tmp_path, scan)
    with pytest.raises(UserError, match="corrections"):
        tools.predict(tmp_path, scan, "--overwrite", "--labels", "voc")
    tools.predict(tmp_path, tmp_path, "--overwrite")
    assert len(json.loads((tmp_path / "summary.json").read_bytes())["sources"]) == 1


@pytest.mark.parametrize("kind", ["yolo", "voc"])
def test_labels_load_as_a_dataset_with_the_models_scale(tools, survey, tmp_path, kind):
    rows = tools.predict(tmp_path, survey, "--labels", kind)
    dataset = load_scans(DataSettings(root=tmp_path / "labels"), "all")
    assert dataset.imaging == PRESETS["interlayer"]
    for label, name in enumerate(dataset.class_names):
        boxes = np.concatenate([scan.boxes[scan.labels == label] for scan in dataset.splits["all"]])
        own = [row for row in rows if row["class"] == name]
        assert np.diff(boxes[:, ::2]).sum() * 20 / 1005 == pytest.approx(
            column(own, "length_m").sum(), rel=0.02
        )
        assert boxes[:, 1].min() == pytest.approx(column(own, "top_px").min(), abs=0.6)
