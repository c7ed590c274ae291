from pathlib import Path

import numpy as np
import pytest

from gpr_lightning.data.dataset import Scan
from gpr_lightning.errors import UserError
from gpr_lightning.evaluation.coco import coco_results
from gpr_lightning.evaluation.held_out import relabel
from gpr_lightning.evaluation.scores import score
from gpr_lightning.inference.detections import Detections

NAMES = ("air", "water")


def row_of_boxes(count):
    return np.array([[30 * i, 0, 30 * i + 20, 10] for i in range(count)], np.float32).reshape(-1, 4)


def scan(count, label=0):
    return Scan("scan.png", Path("scan.png"), 30 * count, 10, row_of_boxes(count), np.full(count, label))


def found(boxes, scores=0.9, label=0):
    return Detections(boxes, np.full(len(boxes), scores, np.float32), np.full(len(boxes), label))


@pytest.mark.parametrize(("hits", "coco", "yolo"), [(10, 1.0, 0.995), (8, 0.802, 0.9), (0, 0.0, 0.0)])
def test_the_two_definitions_of_ap(hits, coco, yolo):
    scores = score([found(row_of_boxes(hits))], [scan(10)], NAMES, threshold=0.5)
    assert [scores[name] for name in ("map50", "map50_95")] == pytest.approx([coco] * 2, abs=1e-3)
    assert [scores[name] for name in ("yolo_map50", "yolo_map50_95")] == pytest.approx([yolo] * 2, abs=1e-3)
    assert scores["recall"] == hits / 10


def test_a_loose_box_counts_only_at_low_thresholds():
    scores = score([found(np.array([[0, 0, 20, 7.2]], np.float32))], [scan(1)], NAMES, threshold=0.5)
    assert (scores["map50"], scores["map50_95"]) == pytest.approx((1, 0.5))


def test_false_alarms_on_an_empty_image_count():
    scores = score([found(row_of_boxes(1), 0.6), found(row_of_boxes(1), 0.9)], [scan(1), scan(0)], NAMES, 0.5)
    assert (scores["map50"], scores["precision"], scores["f1"]) == pytest.approx((0.5, 0.5, 2 / 3))


def test_a_second_box_on_one_object_is_false():
    scores = score([found(row_of_boxes(1).repeat(2, axis=0), [0.9, 0.8])], [scan(1)], NAMES, 0.5)
    assert (scores["precision"], scores["recall"]) == (0.5, 1)


def test_a_class_without_labels_is_left_out_and_a_missed_one_is_zero():
    only_water = score(
        [found(row_of_boxes(2), label=1), found(row_of_boxes(1))], [scan(2, 1), scan(0)], NAMES, 0.5
    )
    assert only_water["class_ap50"] == {"water": 1}
    missed = score(
        [found(row_of_boxes(2), label=1), found(row_of_boxes(0))], [scan(2, 1), scan(3)], NAMES, 0.5
    )
    assert (missed["class_ap50"], missed["map50"]) == ({"air": 0, "water": 1}, 0.5)


def test_a_crowded_strip_can_score_in_full():
    scores = score([found(row_of_boxes(400))], [scan(400)], NAMES, 0.5)
    assert (scores["map50"], scores["recall"]) == (1, 1)


def test_a_given_threshold_is_used_and_a_missing_one_is_chosen():
    predictions = [found(row_of_boxes(4), [0.9, 0.7, 0.3, 0.2])]
    chosen = score(predictions, [scan(2)], NAMES, threshold=None)
    assert (chosen["threshold"], chosen["f1"]) == pytest.approx((0.5, 1), abs=0.01)
    assert score(predictions, [scan(2)], NAMES, threshold=0.8)["recall"] == 0.5


def test_coco_results_hold_corner_and_size():
    (result,) = coco_results([found(row_of_boxes(2)[1:], label=1)], [scan(1)])
    assert result == {
        "image_id": 1,
        "file_name": "scan.png",
        "category_id": 2,
        "bbox": [30, 0, 20, 10],
        "score": 0.9,
    }


def test_classes_are_matched_by_name():
    assert relabel([scan(1, label=0)], ["Water", "unused"], NAMES)[0].labels.tolist() == [1]
    with pytest.raises(UserError, match="--rename"):
        relabel([scan(1)], ["pipe"], NAMES)
