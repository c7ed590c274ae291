"""Finds and reads every label file of a dataset, whatever its format."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from gpr_lightning.data.formats.coco import CocoFile, is_coco, read_coco
from gpr_lightning.data.formats.labelme import is_labelme, read_labelme
from gpr_lightning.data.formats.labels import Labels
from gpr_lightning.data.formats.text import read_json
from gpr_lightning.data.formats.voc import read_voc
from gpr_lightning.data.formats.yolo import CLASS_LISTS, read_yolo
from gpr_lightning.data.given_split import Members, is_image_list
from gpr_lightning.data.inventory import Inventory
from gpr_lightning.data.layout import Layout
from gpr_lightning.data.pairing import pair_with_images
from gpr_lightning.data.problems import Problems, some_of
from gpr_lightning.data.split_names import split_called, split_in

LABEL_FOLDER_WORDS = ("label", "annotation", "yolo", "voc")
# What `convert` writes beside its images.
MANIFEST_SUFFIX = ".images.json"


@dataclass
class LabelFiles:
    """`by_image` has several entries for an image that is labelled in several formats."""

    by_image: dict[Path, list[Labels]] = field(default_factory=lambda: defaultdict(list))
    coco_class_names: list[str] = field(default_factory=list)
    coco_splits: Members = field(default_factory=dict)


def read_label_files(layout: Layout, problems: Problems) -> LabelFiles:
    inventory, found = layout.inventory, LabelFiles()
    lists = {source for sources in layout.sources.values() for source in sources}
    files = [file for file in inventory.files if _may_hold_labels(file, inventory) and file not in lists]

    labelme, other_json = {}, []
    for file in (file for file in files if file.suffix.lower() == ".json"):
        with problems.collecting():
            document = read_json(file)
            if is_coco(document):
                _add_coco(read_coco(document, file, problems), file, inventory, found, problems)
            elif is_labelme(document):
                labelme[file] = read_labelme(document, file, problems)
            else:
                other_json.append(file)

    per_image = [file for file in files if file.suffix.lower() != ".json" or file in labelme]
    pairs = pair_with_images(per_image, inventory, problems)
    for file, image in pairs.items():
        with problems.collecting():
            read = read_voc if file.suffix.lower() == ".xml" else read_yolo
            labels = labelme.get(file) or read(file, problems)
            found.by_image[image].append(labels)

    in_use = {(file.parent, file.suffix.lower()) for file in pairs}
    orphans = [
        file
        for file in per_image
        if file not in pairs
        and (
            file.suffix.lower() != ".txt"
            or (file.parent, ".txt") in in_use
            or any(
                word in folder.lower() for folder in inventory.folders(file) for word in LABEL_FOLDER_WORDS
            )
        )
    ]
    problems.warn_about(orphans, "Label files without an image are not used")
    problems.warn_about(other_json, "JSON files that are neither COCO nor LabelMe are not used")
    return found


def _may_hold_labels(file: Path, inventory: Inventory) -> bool:
    name = file.name.lower()
    return (
        name.endswith((".txt", ".xml", ".json"))
        and name not in CLASS_LISTS
        and not name.endswith(MANIFEST_SUFFIX)
        and not name.startswith(("readme", "license", "licence"))
        and "imagesets" not in map(str.lower, inventory.folders(file))
        and not is_image_list(file, inventory)
    )


def _add_coco(
    coco: CocoFile, file: Path, inventory: Inventory, found: LabelFiles, problems: Problems
) -> None:
    split = split_called(file.stem) or split_in(inventory.folders(file))
    found.coco_class_names += coco.class_names
    missing = []
    for reference, labels in coco.images:
        with problems.collecting():
            image = inventory.find(reference, file, split)
            if image is None:
                missing.append(reference)
                continue
            found.by_image[image].append(labels)
            if split:
                found.coco_splits.setdefault(split, set()).add(image)
    if missing:
        message = f"{file.name} labels images that do not exist ({len(missing)}): {some_of(missing)}."
        problems.warn(message, [file])
