"""Another tool's predictions, from a COCO results file, as detections in our scans."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from gpr_lightning.data.classes import name_key
from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.formats.coco import id_text
from gpr_lightning.data.formats.labels import number
from gpr_lightning.data.formats.text import read_json
from gpr_lightning.data.inventory import folded, written_path
from gpr_lightning.data.problems import BadFile, counted, quoted, some_of
from gpr_lightning.inference.detections import Detections

IDS_ADVICE = "Give --coco-ids the COCO label file whose ids the predictions use."


def read_predictions(
    path: Path, scans: Sequence[Scan], class_names: Sequence[str], ids: Path | None, first_id: int | None
) -> tuple[list[Detections], list[str]]:
    """The detections in each scan, and notes on how the file was understood."""
    document = read_json(path)
    entries = _objects(document.get("annotations") if isinstance(document, dict) else document, path)
    key = read_json(ids) if ids else document
    files, categories = (
        _by_id(key, *part, ids or path) for part in (("images", "file_name"), ("categories", "name"))
    )
    if ids and not (files and categories):
        raise BadFile(ids, "lists no `images` and `categories`. Give a COCO label file.")
    notes: list[str] = []
    labels = _labels(entries, categories, class_names, first_id, path, notes)

    index, strangers = _ScanIndex(scans, path), set()
    rows: list[list[list[float]]] = [[] for _ in scans]
    for position, (entry, label) in enumerate(zip(entries, labels, strict=True), start=1):
        place, image_id = f"prediction {position}", entry.get("image_id")
        name = entry.get("file_name") or files.get(id_text(image_id))
        scan = index.find(str(name or id_text(image_id)))
        if scan is None and not name and (files or id_text(image_id).isdecimal()):
            raise BadFile(path, f"no image to score has the id {quoted(image_id)}. {IDS_ADVICE}", place)
        if scan is None:
            strangers.add(str(name or image_id))
        else:
            rows[scan].append([*_box(entry, path, place), number(entry.get("score"), path, place), label])
    if not files and any(not e.get("file_name") and id_text(e.get("image_id")).isdecimal() for e in entries):
        notes.append(f"Each image_id is read as the number in an image's name. If it is not: {IDS_ADVICE}")
    if strangers:
        summary = f"{counted(len(strangers), 'image')} outside this split ({some_of(sorted(strangers), 3)})"
        if not any(rows):
            raise BadFile(path, f"names only {summary}. Choose their --split.")
        notes.append(f"The predictions for {summary} are left out.")
    if bare := sum(not own for own in rows):
        notes.append(f"There is no prediction for {bare} of these {len(scans)} images.")
    tables = [np.array(own).reshape(-1, 6) for own in rows]
    if entries and max(table[:, :4].max(initial=0) for table in tables) <= 2:
        raise BadFile(path, "has boxes in fractions of the image. Write them in pixels.")
    if any(((table[:, 4] < 0) | (table[:, 4] > 1)).any() for table in tables):
        raise BadFile(path, "has scores outside 0 to 1. Write them as fractions.")
    return [Detections(t[:, :4], t[:, 4], t[:, 5].astype(np.int64)).best_first() for t in tables], notes


class _ScanIndex:
    """Finds a scan by the end of its path, with or without the suffix."""

    def __init__(self, scans: Sequence[Scan], path: Path) -> None:
        self._path, self._by_ending = path, defaultdict(set)
        for index, scan in enumerate(scans):
            name = PurePosixPath(folded(scan.name))
            for parts in (name.parts, name.with_suffix("").parts):
                for start in range(len(parts)):
                    self._by_ending[parts[start:]].add(index)
            if name.stem.isdecimal():
                self._by_ending[(name.stem.lstrip("0") or "0",)].add(index)

    def find(self, name: str) -> int | None:
        parts = written_path(folded(name)).parts
        matches = next(filter(None, (self._by_ending.get(parts[i:]) for i in range(len(parts)))), set())
        if len(matches) > 1:
            raise BadFile(self._path, f"{quoted(name)} fits several images. Give each file_name its folder.")
        return next(iter(matches), None)


def _labels(
    entries: list[dict[str, Any]],
    categories: dict[str, str],
    class_names: Sequence[str],
    first_id: int | None,
    path: Path,
    notes: list[str],
) -> list[int]:
    ids = [id_text(entry.get("category_id")) for entry in entries]
    if categories:
        by_name = {name_key(name): label for label, name in enumerate(class_names)}
        known = {
            key: by_name[name_key(name)] for key, name in categories.items() if name_key(name) in by_name
        }
    else:
        if first_id is None and ids and ("0" in ids) == (str(len(class_names)) in ids):
            fault = "does not show whether its classes count from 0 or 1. Give --first-class-id. Or: "
            raise BadFile(path, fault + IDS_ADVICE)
        first_id = int("0" not in ids) if first_id is None else first_id
        known = {str(first_id + label): label for label in range(len(class_names))}
        notes.append(
            f"Category ids are read as {some_of([f'{k} {class_names[v]}' for k, v in known.items()])}."
        )
    if strange := sorted({categories.get(key, key) for key in ids if key not in known}):
        advice = "Match the names with --rename LABEL_NAME=THEIR_NAME." if categories else IDS_ADVICE
        raise BadFile(
            path, f"uses categories that are not in {list(class_names)}: {some_of(strange)}. {advice}"
        )
    return [known[key] for key in ids]


def _box(entry: dict[str, Any], path: Path, place: str) -> list[float]:
    bbox = entry.get("bbox")
    values = [number(value, path, place) for value in bbox] if isinstance(bbox, list) else []
    if len(values) != 4 or min(values[2:]) < 0:
        raise BadFile(path, "needs a bbox of left, top, width and height, in pixels. Correct it.", place)
    left, top, width, height = values
    return [left, top, left + width, top + height]


def _objects(value: object, path: Path) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise BadFile(path, "is not COCO predictions: a list of image_id, category_id, bbox and score.")
    return value


def _by_id(document: object, section: str, field: str, path: Path) -> dict[str, str]:
    entries = _objects(document.get(section, []), path) if isinstance(document, dict) else []
    return {id_text(entry.get("id")): str(entry.get(field)) for entry in entries}
