"""Written boxes to pixel boxes that lie inside their image."""

from dataclasses import dataclass

from gpr_lightning.data.formats.labels import Corners, Labels, WrittenBox
from gpr_lightning.data.problems import BadFile, Problems

# A box with less of its area in the image than this was not drawn on that image.
MIN_SHARE_INSIDE = 0.5
# Rounding in YOLO files pushes boxes at the edge out by less than this many pixels.
ROUNDING = 0.05


@dataclass(frozen=True)
class Placed:
    """`boxes` pairs each class name with left, top, right, bottom in pixels."""

    boxes: list[tuple[str, Corners]]
    clipped: int
    repeated: int


def place_boxes(labels: Labels, width: int, height: int, problems: Problems) -> Placed:
    if labels.boxes and labels.size not in (None, (width, height)):
        assert labels.size
        fault = (
            f"states {labels.size[0]:g} × {labels.size[1]:g} pixels, but the image has {width} × {height}. "
            "If the image was resized, scale the boxes too; then correct the stated size."
        )
        problems.error(BadFile(labels.file, fault, labels.boxes[0].place))
        return Placed([], 0, 0)
    boxes, clipped = [], 0
    for box in labels.boxes:
        with problems.collecting():
            corners, was_clipped = _inside(box, labels, width, height)
            boxes.append((str(box.label), corners))
            clipped += was_clipped
    distinct = list(dict.fromkeys(boxes))
    return Placed(distinct, clipped, len(boxes) - len(distinct))


def _inside(box: WrittenBox, labels: Labels, width: int, height: int) -> tuple[Corners, bool]:
    left, top, right, bottom = box.corners
    if labels.format == "YOLO":
        left, top, right, bottom = left * width, top * height, right * width, bottom * height

    def bad(fault: str) -> BadFile:
        where = f"the box from ({left:g}, {top:g}) to ({right:g}, {bottom:g})"
        return BadFile(labels.file, f"{where} {fault}", box.place)

    if right < left or bottom < top:
        raise bad("is inverted. Give it a positive width and height.")
    if min(right - left, bottom - top) < 2 * ROUNDING:
        raise bad("is empty. Draw it again or delete it.")
    if max(right - left, bottom - top) < 1:
        raise bad("is smaller than a pixel. Check the unit of its coordinates, or delete it.")
    inside = max(left, 0.0), max(top, 0.0), min(right, width), min(bottom, height)
    share_across = max(inside[2] - inside[0], 0) / (right - left)
    share_down = max(inside[3] - inside[1], 0) / (bottom - top)
    if share_across * share_down < MIN_SHARE_INSIDE:
        raise bad(f"lies mostly outside the {width} × {height} image. Correct it or delete it.")
    return inside, max(-left, -top, right - width, bottom - height) > ROUNDING
