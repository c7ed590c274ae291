"""The figures reported for one split."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpr_lightning.data.dataset import Scan
from gpr_lightning.evaluation.coco import coco_average_precision
from gpr_lightning.evaluation.matching import (
    COCO_MAX_DETECTIONS,
    YOLO_MAX_DETECTIONS,
    detection_limit,
    rank_detections,
)
from gpr_lightning.evaluation.operating_point import best_threshold, precision_recall_f1
from gpr_lightning.evaluation.yolo_style import yolo_average_precision
from gpr_lightning.inference.detections import Detections


def score(
    predictions: Sequence[Detections],
    scans: Sequence[Scan],
    class_names: Sequence[str],
    threshold: float | None,
) -> dict[str, Any]:
    """Metrics as fractions, over the classes that `scans` have labels for; there must be one.

    Pass no `threshold` only for validation: the best one for these very scans is then chosen.
    """
    coco = coco_average_precision(predictions, scans, detection_limit(scans, COCO_MAX_DETECTIONS))
    rankings = rank_detections(predictions, scans, detection_limit(scans, YOLO_MAX_DETECTIONS))
    coco_table = np.array(list(coco.values()))
    yolo_table = np.array([yolo_average_precision(ranking) for ranking in rankings.values()])
    if threshold is None:
        threshold = best_threshold(rankings.values())
    precision, recall, f1 = precision_recall_f1(rankings.values(), np.array([threshold]))[:, 0].tolist()
    return {
        "map50": float(coco_table[:, 0].mean()),
        "map50_95": float(coco_table.mean()),
        "yolo_map50": float(yolo_table[:, 0].mean()),
        "yolo_map50_95": float(yolo_table.mean()),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "threshold": threshold,
        "images": len(scans),
        "class_ap50": {class_names[label]: float(values[0]) for label, values in coco.items()},
        "class_ap50_95": {class_names[label]: float(values.mean()) for label, values in coco.items()},
    }
