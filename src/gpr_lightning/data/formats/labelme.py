"""LabelMe JSON, one file an image."""

from pathlib import Path
from typing import Any

from gpr_lightning.data.formats.labels import (
    Labels,
    WrittenBox,
    class_name,
    enclosing,
    limit_boxes,
    number,
    stated_size,
)
from gpr_lightning.data.problems import BadFile, Problems, quoted


def is_labelme(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("shapes"), list)


def read_labelme(document: dict[str, Any], path: Path, problems: Problems) -> Labels:
    limit_boxes(len(document["shapes"]), path)
    boxes = []
    for position, shape in enumerate(document["shapes"], start=1):
        with problems.collecting():
            boxes.append(_shape(shape, path, f"shape {position}"))
    size = stated_size(document.get("imageWidth"), document.get("imageHeight"), path, "the image size")
    return Labels(path, "LabelMe", boxes, size)


def _shape(shape: Any, path: Path, place: str) -> WrittenBox:
    """A rectangle's corners come in the order they were clicked, so any order is right."""
    points = shape.get("points") if isinstance(shape, dict) else None
    if not (points and isinstance(points, list) and all(isinstance(p, list) and len(p) == 2 for p in points)):
        raise BadFile(path, "needs `points`, a list of [x, y]. Draw it again.", place)
    kind = shape.get("shape_type") or "polygon"
    if kind not in ("rectangle", "polygon"):
        raise BadFile(path, f"is of type {quoted(kind)}. Draw it again as a rectangle or a polygon.", place)
    corners = enclosing([number(value, path, place) for point in points for value in point])
    return WrittenBox(class_name(shape.get("label"), path, place), corners, place)
