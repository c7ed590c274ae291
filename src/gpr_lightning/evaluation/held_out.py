"""Scoring a saved model on labelled images that it has not seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpr_lightning.data.dataset import Scan
from gpr_lightning.errors import UserError


def unseen(scans: Sequence[Scan], seen_images: Sequence[str]) -> list[Scan]:
    seen = set(seen_images)
    return [scan for scan in scans if scan.pixel_digest not in seen]


def relabel(scans: Sequence[Scan], data_classes: Sequence[str], model_classes: Sequence[str]) -> list[Scan]:
    """The scans with the model's class numbers. Classes are matched by name, never by position."""
    known = {name.casefold(): index for index, name in enumerate(model_classes)}
    used = {data_classes[label] for scan in scans for label in scan.labels}
    if unknown := sorted(name for name in used if name.casefold() not in known):
        raise UserError(
            f"The labels use the classes {unknown}, but the model knows only {list(model_classes)}. "
            "If they mean the same, match them with --rename LABEL_NAME=MODEL_NAME."
        )
    mapping = np.array([known.get(name.casefold(), -1) for name in data_classes], np.int64)
    return [replace(scan, labels=mapping[scan.labels]) for scan in scans]
