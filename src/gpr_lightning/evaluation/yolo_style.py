"""Average precision as YOLOv5 7.0 and YOLOv8 of 2024 define it, as both papers most likely do."""

import numpy as np

from gpr_lightning.evaluation.matching import Ranking


def yolo_average_precision(ranking: Ranking) -> np.ndarray:
    """AP at each IoU threshold. The curve is closed at both ends, which adds area that COCO's does not."""
    if not len(ranking.scores):
        return np.zeros(ranking.correct.shape[1])
    recall_steps = np.linspace(0, 1, 101)
    areas = []
    for hits in ranking.correct.cumsum(axis=0).T:
        recall = np.r_[0, hits / ranking.objects, 1]
        precision = np.r_[1, hits / np.arange(1, len(hits) + 1), 0]
        envelope = np.maximum.accumulate(precision[::-1])[::-1]
        areas.append(np.trapezoid(np.interp(recall_steps, recall, envelope), recall_steps))
    return np.array(areas)
