"""The scans must be too hard for an edge detector, and still give the edge prior something to mark."""

import cv2
import numpy as np
import pytest
import torch
from torchmetrics.detection import MeanAveragePrecision

POOL = 2
DILATION = 5


def edge_mask(image):
    height, width = (side // POOL for side in image.shape)
    pooled = image[: height * POOL, : width * POOL].reshape(height, POOL, width, POOL).max(axis=(1, 3))
    return cv2.dilate(cv2.Canny(pooled, 90, 225, L2gradient=True), np.ones((DILATION, DILATION), np.uint8))


def guess_label(scene, patch):
    if scene == "interlayer":
        rows = patch.mean(axis=1)
        return int(-rows.min() > rows.max())
    return int(patch.shape[1] > 64)


def box_blobs(scene, image, trim):
    """Box each blob, less `trim` pixels of its dilation, and score it by its contrast."""
    boxes, scores, labels = [], [], []
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(edge_mask(image))[2][1:] * POOL:
        left, top, right, bottom = left + trim, top + trim, left + width - trim, top + height - trim
        if min(right - left, bottom - top) >= 10:
            patch = image[top:bottom, left:right] - 128.0
            boxes.append([left, top, right, bottom])
            scores.append(patch.std())
            labels.append(guess_label(scene, patch))
    return {
        "boxes": torch.tensor(boxes, dtype=torch.float32).reshape(-1, 4),
        "scores": torch.tensor(scores),
        "labels": torch.tensor(labels, dtype=torch.int64),
    }


def truth(scan):
    boxes = torch.tensor(scan.boxes)
    return {"boxes": boxes[:, 1:], "labels": boxes[:, 0].long()}


def map50(predictions, scans):
    metric = MeanAveragePrecision(iou_thresholds=[0.5], backend="faster_coco_eval")
    metric.update(predictions, [truth(scan) for scan in scans])
    return metric.compute()["map_50"].item()


def blob_map50(scene, scans):
    """The baseline gets whichever trim suits it best."""
    return max(map50([box_blobs(scene, scan.image, trim) for scan in scans], scans) for trim in (2, 4, 6, 8))


@pytest.mark.parametrize("scene", ["interlayer", "crack_cavity"])
def test_boxing_canny_blobs_finds_some_defects_but_scores_poorly(scans, scene):
    assert 0.005 < blob_map50(scene, scans[scene]) < 0.3


@pytest.mark.parametrize("scene", ["interlayer", "crack_cavity"])
@pytest.mark.parametrize(("across", "down"), [(1, 1), (0.5, 0.6)])
def test_the_edge_mask_is_neither_empty_nor_full(scans, scene, across, down):
    images = [
        cv2.resize(scan.image, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
        for scan in scans[scene]
    ]
    coverage = np.array([(edge_mask(image) > 0).mean() for image in images])
    assert 0.05 < coverage.mean() < 0.4
    assert coverage.min() > 0
    assert coverage.max() < 0.8
