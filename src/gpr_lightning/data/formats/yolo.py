"""YOLO text labels and their lists of class names."""

from itertools import islice
from pathlib import Path

from gpr_lightning.data.formats.labels import Labels, WrittenBox, class_name, enclosing, limit_boxes, number
from gpr_lightning.data.formats.text import numbered_lines, read_text
from gpr_lightning.data.limits import MAX_BOXES_PER_IMAGE, MAX_CLASSES
from gpr_lightning.data.problems import BadFile, Problems, counted, quoted

CLASS_LISTS = frozenset({"classes.txt", "classes.names", "obj.names", "_darknet.labels"})


def read_yolo(path: Path, problems: Problems) -> Labels:
    lines = list(islice(numbered_lines(path), MAX_BOXES_PER_IMAGE + 1))
    limit_boxes(len(lines), path)
    boxes = []
    for line_number, line in lines:
        with problems.collecting():
            boxes.append(_row(line, path, f"line {line_number}"))
    return Labels(path, "YOLO", boxes)


def _row(line: str, path: Path, place: str) -> WrittenBox:
    fields = _fields(line)
    is_polygon = len(fields) >= 7 and len(fields) % 2 == 1
    if len(fields) != 5 and not is_polygon:
        fault = (
            f"has {counted(len(fields), 'value')}. Write five with spaces between them: "
            "class id, centre x, centre y, width, height."
        )
        raise BadFile(path, fault, place)
    class_id, *values = (number(field, path, place) for field in fields)
    if not class_id.is_integer() or not 0 <= class_id < MAX_CLASSES:
        fault = f"{quoted(fields[0])} is not a class id. Write a whole number from 0 to {MAX_CLASSES - 1}."
        raise BadFile(path, fault, place)
    if max(values) > 2:
        fault = "the coordinates are not fractions from 0 to 1. Divide them by the image's width and height."
        raise BadFile(path, fault, place)
    if is_polygon:
        return WrittenBox(int(class_id), enclosing(values), place)
    x, y, width, height = values
    return WrittenBox(int(class_id), (x - width / 2, y - height / 2, x + width / 2, y + height / 2), place)


def _fields(line: str) -> list[str]:
    """A comma separates values in a row that has decimal points, and is the decimal sign in any other."""
    values = line.partition("#")[0].replace(";", " ")
    return values.replace(",", " " if "." in values else ".").split()


def read_class_list(path: Path) -> dict[int, str]:
    """One name a line; the first is class 0."""
    names = {}
    for class_id, line in enumerate(read_text(path).rstrip().splitlines()):
        place = f"line {class_id + 1}"
        if not line.strip():
            fault = "is blank, so the ids of the classes below it are unclear. Remove it or name its class."
            raise BadFile(path, fault, place)
        names[class_id] = class_name(line, path, place)
    return names
