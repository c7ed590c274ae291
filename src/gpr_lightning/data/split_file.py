"""A loaded dataset as one JSON file, so that other processes need not read and search the folder again."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from gpr_lightning.data.dataset import Dataset, Scan, Stretch
from gpr_lightning.errors import UserError
from gpr_lightning.files import read_json, write_text
from gpr_lightning.settings.imaging import Imaging

FORMAT_VERSION = 1


def save_split(dataset: Dataset, path: Path) -> None:
    document = {
        "format_version": FORMAT_VERSION,
        "root": str(dataset.root),
        "class_names": dataset.class_names,
        "simulated": dataset.simulated,
        "fingerprint": dataset.fingerprint,
        "notes": dataset.notes,
        "imaging": dataset.imaging and dataset.imaging.model_dump(),
        "splits": {split: [_entry(scan) for scan in scans] for split, scans in dataset.splits.items()},
    }
    # Escaped to ASCII, because file names unpacked from a foreign archive need not be valid Unicode.
    write_text(path, json.dumps(document) + "\n")


def load_split(path: Path) -> Dataset:
    try:
        document = read_json(path)
        if document["format_version"] != FORMAT_VERSION:
            raise UserError(
                f"{path} has format version {document['format_version']}, and this release reads version "
                f"{FORMAT_VERSION}. Use the release that wrote it, or start a new run."
            )
        return Dataset(
            root=Path(document["root"]),
            class_names=tuple(document["class_names"]),
            splits={
                split: [_scan(entry) for entry in entries] for split, entries in document["splits"].items()
            },
            simulated=document["simulated"],
            fingerprint=document["fingerprint"],
            notes=tuple(document["notes"]),
            imaging=Imaging.model_validate(document["imaging"]) if document.get("imaging") else None,
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} cannot be read as a saved split ({error!r}). Start a new run.") from None


def _entry(scan: Scan) -> dict[str, Any]:
    return vars(scan) | {"path": str(scan.path), "boxes": scan.boxes.tolist(), "labels": scan.labels.tolist()}


def _scan(entry: dict[str, Any]) -> Scan:
    boxes = np.array(entry["boxes"], np.float32).reshape(-1, 4)
    labels = np.array(entry["labels"], np.int64)
    entry.update(path=Path(entry["path"]), boxes=boxes, labels=labels)
    entry["stretch"] = entry.get("stretch") and Stretch(*entry["stretch"])
    return Scan(**entry)
