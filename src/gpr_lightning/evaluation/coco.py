"""COCO's average precision, through torchmetrics, and COCO's file of predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torchmetrics.detection import MeanAveragePrecision

from gpr_lightning.data.dataset import Scan
from gpr_lightning.evaluation.coco_matching import best_per_class
from gpr_lightning.evaluation.matching import IOU_THRESHOLDS
from gpr_lightning.inference.detections import Detections


def coco_average_precision(
    predictions: Sequence[Detections], scans: Sequence[Scan], max_detections: int
) -> dict[int, np.ndarray]:
    """For each class that has labels, its AP at the ten IoU thresholds from 0.5 to 0.95."""
    metric = MeanAveragePrecision(
        # COCO's own float64 steps. With torchmetrics' float32 ones, a recall of exactly 0.8 misses its step.
        iou_thresholds=IOU_THRESHOLDS.tolist(),
        rec_thresholds=np.linspace(0, 1, 101).tolist(),
        max_detection_thresholds=[1, 10, max_detections],
        extended_summary=True,
        backend="faster_coco_eval",
        sync_on_compute=False,
    )
    metric.warn_on_many_detections = False
    # Scoring is quicker without the boxes that the limit would drop anyway.
    kept = [best_per_class(found, max_detections) for found in predictions]
    metric.update(
        [
            {name: torch.tensor(getattr(found, name)) for name in ("boxes", "scores", "labels")}
            for found in kept
        ],
        [{name: torch.tensor(getattr(scan, name)) for name in ("boxes", "labels")} for scan in scans],
    )
    labelled = np.unique(np.concatenate([scan.labels for scan in scans])).tolist()
    if not any(map(len, kept)):
        return {label: np.zeros(10) for label in labelled}
    result = metric.compute()
    # Axes: IoU threshold, recall, class, box size (all sizes first), detection limit.
    by_class = result["precision"][:, :, :, 0, -1].mean(dim=1).T.numpy()
    classes = result["classes"].reshape(-1).tolist()
    return {label: by_class[classes.index(label)] for label in labelled}


def coco_results(predictions: Sequence[Detections], scans: Sequence[Scan]) -> list[dict[str, Any]]:
    """COCO's results list. Images count from 1 in the order of `scans`, and so do classes."""
    return [
        {
            "image_id": image_id,
            "file_name": scan.name,
            "category_id": label + 1,
            "bbox": [round(value, 2) for value in (left, top, right - left, bottom - top)],
            "score": round(score, 5),
        }
        for image_id, (found, scan) in enumerate(zip(predictions, scans, strict=True), start=1)
        for (left, top, right, bottom), score, label in zip(
            found.boxes.tolist(), found.scores.tolist(), found.labels.tolist(), strict=True
        )
    ]
