"""COCO JSON, which describes many images in one file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpr_lightning.data.formats.labels import (
    Corners,
    Labels,
    WrittenBox,
    class_name,
    enclosing,
    limit_boxes,
    number,
    stated_size,
)
from gpr_lightning.data.problems import BadFile, Problems, quoted


@dataclass(frozen=True)
class CocoFile:
    """`images` pairs each `file_name` with its boxes."""

    class_names: list[str]
    images: list[tuple[str, Labels]]


def is_coco(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and "images" in document
        and bool({"annotations", "categories"} & set(document))
    )


def read_coco(document: dict[str, Any], path: Path, problems: Problems) -> CocoFile:
    categories = _by_id(document, "categories", path)
    names = {key: class_name(entry.get("name"), path, f"category {key}") for key, entry in categories.items()}
    images = {}
    for key, entry in _by_id(document, "images", path).items():
        if not isinstance(entry.get("file_name"), str):
            raise BadFile(path, "has no file_name. Add it.", f"image {key}")
        size = stated_size(entry.get("width"), entry.get("height"), path, f"image {key}")
        images[key] = entry["file_name"], Labels(path, "COCO", [], size)

    crowds = 0
    for position, entry in enumerate(_entries(document, "annotations", path), start=1):
        place = f"annotation {position} (id {quoted(entry.get('id'))})"
        with problems.collecting():
            image, category = id_text(entry.get("image_id")), id_text(entry.get("category_id"))
            if image not in images:
                raise BadFile(path, f"image_id {image} is not in `images`. Correct or remove it.", place)
            if category not in names:
                raise BadFile(path, f"category_id {category} is not in `categories`. Add it there.", place)
            crowds += entry.get("iscrowd") in (1, "1")
            images[image][1].boxes.append(WrittenBox(names[category], _corners(entry, path, place), place))
    if crowds:
        problems.warn(f"{path.name}: `iscrowd` boxes are read as ordinary ones ({crowds}).", [path])
    for _, labels in images.values():
        limit_boxes(len(labels.boxes), path)

    # Roboflow adds the project's name as a category that only heads the others.
    used = {box.label for _, labels in images.values() for box in labels.boxes}
    headings = {quoted(entry.get("supercategory")) for key, entry in categories.items() if names[key] in used}
    ordered = [names[key] for key in sorted(names, key=lambda key: (len(key), key))]
    return CocoFile([n for n in ordered if n in used or quoted(n) not in headings], list(images.values()))


def _entries(document: dict[str, Any], section: str, path: Path) -> list[dict[str, Any]]:
    entries = document.get(section, [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BadFile(path, f"`{section}` is not a list of objects. Export the file again as COCO.")
    return entries


def _by_id(document: dict[str, Any], section: str, path: Path) -> dict[str, dict[str, Any]]:
    indexed = {}
    for entry in _entries(document, section, path):
        key = id_text(entry.get("id"))
        if entry.get("id") is None or key in indexed:
            raise BadFile(path, f"an id in `{section}` is missing or repeated ({key}). Give each its own.")
        indexed[key] = entry
    return indexed


def id_text(value: object) -> str:
    """The same for 7, 7.0 and "7"."""
    return value if isinstance(value, str) else quoted(value).removesuffix(".0")


def _corners(entry: dict[str, Any], path: Path, place: str) -> Corners:
    bbox, polygons = entry.get("bbox"), entry.get("segmentation")
    if isinstance(bbox, list) and len(bbox) == 4:
        left, top, width, height = (number(value, path, place) for value in bbox)
        return left, top, left + width, top + height
    if not bbox and polygons and isinstance(polygons, list) and all(map(_is_polygon, polygons)):
        return enclosing([number(value, path, place) for polygon in polygons for value in polygon])
    raise BadFile(path, "needs a bbox of four numbers: left, top, width, height. Add it.", place)


def _is_polygon(value: object) -> bool:
    return isinstance(value, list) and len(value) >= 6 and len(value) % 2 == 0
