"""How well a list of defects agrees with the known ones along a road."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

import numpy as np

from gpr_lightning.evaluation.survey_files import Listed

# Of the two stretches of chainage, as for boxes in mAP@0.5.
MATCH_IOU = 0.5


def score_survey(
    found: Sequence[Listed], known: Sequence[Listed], length_m: float, period_ns: float
) -> dict[str, Any]:
    """Each detection, the most confident first, takes the free known defect that it overlaps most.

    They must share their source and class, and lie within `period_ns` in time where both have one.
    """
    partners: dict[int, Listed] = {}
    pieces = np.zeros(len(known), int)
    for defect, near, overlaps, shares in _neighbours(found, known, period_ns):
        free = overlaps * [index not in partners for index in near.tolist()]
        if free.max() >= MATCH_IOU:
            partners[int(near[free.argmax()])] = defect
        pieces[near[shares >= 0.5]] += 1

    pairs = [(known[index], defect) for index, defect in partners.items()]
    by_class = defaultdict(list)
    for index, defect in enumerate(known):
        by_class[defect.name].append(index in partners)
    return {
        "length_km": length_m / 1000,
        "known": len(known),
        "detections": len(found),
        "matched": len(pairs),
        "recall": len(pairs) / len(known) if known else None,
        "precision": len(pairs) / len(found) if found else None,
        "false_alarms": len(found) - len(pairs),
        "false_alarms_per_km": (len(found) - len(pairs)) / (length_m / 1000),
        "median_start_error_m": median(abs(a.start_m - b.start_m) for a, b in pairs) if pairs else None,
        "median_end_error_m": median(abs(a.end_m - b.end_m) for a, b in pairs) if pairs else None,
        "split_or_doubled": int((pieces > 1).sum()),
        "class_recall": {name: sum(hits) / len(hits) for name, hits in by_class.items()},
        "missed": [
            {"source": defect.source, "class": defect.name, "start_m": defect.start_m, "end_m": defect.end_m}
            for index, defect in enumerate(known)
            if index not in partners
        ],
    }


def _neighbours(
    found: Sequence[Listed], known: Sequence[Listed], period_ns: float
) -> Iterator[tuple[Listed, np.ndarray, np.ndarray, np.ndarray]]:
    """Each detection that meets known defects, their indices, its IoU with each, and its share in each."""
    groups = defaultdict(list)
    for index, defect in sorted(enumerate(known), key=lambda pair: pair[1].start_m):
        groups[defect.source, defect.name].append((index, defect.start_m, defect.end_m, defect.time_ns))
    tables = {key: np.array(rows).T.copy() for key, rows in groups.items()}
    reaches = {key: np.maximum.accumulate(table[2]) for key, table in tables.items()}
    for defect in sorted(found, key=lambda defect: -defect.confidence):
        if (key := (defect.source, defect.name)) not in tables:
            continue
        window = slice(reaches[key].searchsorted(defect.start_m), tables[key][1].searchsorted(defect.end_m))
        near, starts, ends, times = tables[key][:, window]
        shared = (np.minimum(ends, defect.end_m) - np.maximum(starts, defect.start_m)).clip(0)
        shared[abs(times - defect.time_ns) > period_ns] = 0
        if shared.any():
            length_m = defect.end_m - defect.start_m
            yield defect, near.astype(int), shared / (ends - starts + length_m - shared), shared / length_m
