"""Reads a dataset's images and labels, before anything is decided about its splits."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gpr_lightning.data.classes import name_yolo_classes, number_classes
from gpr_lightning.data.dataset import SPLITS, Scan
from gpr_lightning.data.formats.labels import Labels
from gpr_lightning.data.given_split import Members, find_given_split
from gpr_lightning.data.images import GreyImage, decode_image, pixel_digest
from gpr_lightning.data.inventory import Inventory
from gpr_lightning.data.label_files import LabelFiles, read_label_files
from gpr_lightning.data.layout import Layout, find_layout
from gpr_lightning.data.placement import Placed, place_boxes
from gpr_lightning.data.problems import BadFile, Problems, some_of
from gpr_lightning.data.provenance import shared_imaging, stretch_of
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import DataSettings
from gpr_lightning.settings.imaging import Imaging


@dataclass(frozen=True, eq=False)
class Collection:
    """`scans` is sorted by name. `given[i]` holds the splits that the folder puts scan i in, often none."""

    inventory: Inventory
    class_names: tuple[str, ...]
    scans: list[Scan]
    given: list[tuple[str, ...]]
    simulated: bool
    imaging: Imaging | None
    unreviewed: int


def read_collection(
    settings: DataSettings, problems: Problems, on_scan: Callable[[np.ndarray], None] | None = None
) -> Collection:
    """Faults in single files go to `problems`. `on_scan` sees each scan's pixels, which are not kept."""
    if settings.root is None:
        raise UserError("No dataset is given. Set data.root to its folder or its data.yaml.")
    layout = find_layout(settings.root)
    files = read_label_files(layout, problems)
    members = find_given_split(layout, files.coco_splits, problems)
    images = _images_in_use(layout.inventory, members, problems)
    chosen, declared = name_yolo_classes(_choose_labels(images, files, layout, problems), layout, problems)
    used = (str(box.label) for labels in chosen.values() for box in labels.boxes)
    class_names, index = number_classes([*declared, *files.coco_class_names], used, settings.rename, problems)

    simulated = bool(layout.data_yaml and layout.data_yaml.simulated)
    scans, background, unreviewed, clipped, repeated = [], [], [], {}, []
    imagings = {}
    for image in images:
        with problems.collecting():
            grey = decode_image(image)
            if image in chosen:
                placed = place_boxes(chosen[image], grey.pixels.shape[1], grey.pixels.shape[0], problems)
            elif grey.origin == "converted":
                unreviewed.append(image)
                continue
            else:
                placed = Placed([], 0, 0)
                background.append(image)
            scans.append(_scan(layout.inventory.name(image), image, grey, placed, index))
            imagings[image] = grey.record.imaging if grey.record else None
            simulated |= grey.origin == "simulated" or bool(grey.record and grey.record.simulated)
            if placed.clipped:
                clipped[image] = placed.clipped
            if placed.repeated:
                repeated.append(image)
            if on_scan:
                on_scan(grey.pixels)

    problems.warn_about(background, "Images without labels count as background")
    problems.warn_about(unreviewed, "Converted images without a label file are unreviewed and left out")
    problems.warn_about(list(clipped), f"Boxes clipped at the edge: {sum(clipped.values())}, in these images")
    problems.warn_about(repeated, "A box written twice is counted once, in these images")
    seen = {int(label) for scan in scans for label in scan.labels}
    if unused := [name for label, name in enumerate(class_names) if label not in seen]:
        problems.warn(f"Classes without any box: {some_of(unused)}.")
    given = [tuple(split for split in SPLITS if scan.path in members.get(split, ())) for scan in scans]
    imaging = shared_imaging(imagings, problems)
    return Collection(layout.inventory, class_names, scans, given, simulated, imaging, len(unreviewed))


def _images_in_use(inventory: Inventory, members: Members, problems: Problems) -> list[Path]:
    """All images, unless a training set is given: then only those in some split."""
    if "train" not in members:
        return inventory.images
    assigned = set().union(*members.values())
    others = [image for image in inventory.images if image not in assigned]
    problems.warn_about(others, "Images in none of the given splits are left out")
    return [image for image in inventory.images if image in assigned]


def _choose_labels(
    images: list[Path], files: LabelFiles, layout: Layout, problems: Problems
) -> dict[Path, Labels]:
    """One label file an image. Formats with class names come first, unless a data.yaml names YOLO's ids."""
    order = ["VOC", "LabelMe", "COCO", "YOLO"]
    if layout.data_yaml and layout.data_yaml.names:
        order.insert(0, order.pop())
    chosen, disputed = {}, []
    for image in images:
        if image not in files.by_image:
            continue
        first, *others = sorted(files.by_image[image], key=lambda labels: order.index(labels.format))
        chosen[image] = first
        for other in others:
            if other.format == first.format and _content(other) != _content(first):
                fault = f"gives {image.name} other boxes than {first.file} does. Remove one of the two."
                problems.error(BadFile(other.file, fault))
            elif len(other.boxes) != len(first.boxes):
                disputed.append(first.file)
    problems.warn_about(disputed, "These label files are used, though another format has more or fewer boxes")
    return chosen


def _content(labels: Labels) -> set[tuple[object, ...]]:
    return {(box.label, box.corners) for box in labels.boxes}


def _scan(name: str, path: Path, grey: GreyImage, placed: Placed, index: dict[str, int]) -> Scan:
    height, width = grey.pixels.shape
    boxes = np.array([corners for _, corners in placed.boxes], np.float32).reshape(-1, 4)
    labels = np.array([index[label] for label, _ in placed.boxes], np.int64)
    return Scan(
        name, path, width, height, boxes, labels, pixel_digest(grey.pixels), stretch=stretch_of(grey.record)
    )
