"""Another tool's predictions, in the forms that tools write them."""

import json
from pathlib import Path

import numpy as np
import pytest

from gpr_lightning import UserError
from gpr_lightning.cli.evaluate import evaluate
from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.loading import load_scans
from gpr_lightning.evaluation.coco import coco_results
from gpr_lightning.evaluation.coco_predictions import read_predictions
from gpr_lightning.inference.detections import Detections
from gpr_lightning.settings.data import DataSettings

SCANS = [Scan(name, Path(name), 99, 99, np.zeros((0, 4)), np.zeros(0)) for name in ("a/007.png", "a/x.y.png")]
IDS = {
    "images": [{"id": 7, "file_name": "x.y.png"}, {"id": 8, "file_name": "007.png"}],
    "categories": [{"id": 0, "name": "Pipe"}, {"id": 5, "name": "steel"}],
}


def read(tmp_path, entry, ids=None, first_id=None):
    entry = {"bbox": [10, 20, 30, 5], "score": 0.5} | entry
    (tmp_path / "found.json").write_text(json.dumps([entry]))
    (tmp_path / "ids.json").write_text(json.dumps(ids))
    return read_predictions(
        tmp_path / "found.json", SCANS, ["steel", "pipe"], ids and tmp_path / "ids.json", first_id
    )


@pytest.mark.parametrize(
    ("entry", "options", "scan", "label"),
    [
        ({"image_id": "x.y", "category_id": 0}, {}, 1, 0),
        ({"image_id": 7, "category_id": 2}, {}, 0, 1),
        ({"image_id": 7, "category_id": 0}, {"ids": IDS}, 1, 1),
        ({"image_id": 7, "file_name": "C:\\data\\a\\X.y.png", "category_id": 1}, {"first_id": 0}, 1, 1),
    ],
)
def test_images_and_classes_are_told_by_name_or_id(tmp_path, entry, options, scan, label):
    found, _ = read(tmp_path, entry, **options)
    assert (found[scan].boxes.tolist(), found[scan].labels.tolist()) == ([[10, 20, 40, 25]], [label])
    assert len(found[1 - scan]) == 0


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"category_id": 1}, "--first-class-id"),
        ({"image_id": 1}, "--coco-ids"),
        ({"image_id": "elsewhere"}, "--split"),
        ({"bbox": [0.1, 0.2, 0.3, 0.1]}, "in pixels"),
        ({"score": 87}, "as fractions"),
        ({"score": None}, "prediction 1: None is not a number"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, entry, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, {"image_id": "x.y", "category_id": 0} | entry)


def test_the_labels_themselves_score_in_full_at_a_threshold_that_is_not_fitted(
    simulated_data, tmp_path, capsys
):
    scans = load_scans(DataSettings(root=simulated_data), "test").splits["test"]
    found = [Detections(scan.boxes, np.full(len(scan.labels), 0.2), scan.labels) for scan in scans]
    (path := tmp_path / "found.json").write_text(json.dumps(coco_results(found, scans)))
    evaluate(path, simulated_data, first_class_id=1, as_json=True)
    scores = json.loads(capsys.readouterr().out)
    assert (scores["map50_95"], scores["recall"], scores["threshold"]) == (pytest.approx(1), 0, 0.25)
