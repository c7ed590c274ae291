"""The split that a dataset's authors gave it."""

from collections import defaultdict
from pathlib import Path

from gpr_lightning.data.formats.data_yaml import DataYaml
from gpr_lightning.data.formats.text import numbered_lines
from gpr_lightning.data.images import IMAGE_SUFFIXES
from gpr_lightning.data.inventory import Inventory
from gpr_lightning.data.layout import Layout
from gpr_lightning.data.problems import BadFile, Problems, quoted, some_of
from gpr_lightning.data.split_names import split_called, split_in

Members = dict[str, set[Path]]


def find_given_split(layout: Layout, by_coco_file: Members, problems: Problems) -> Members:
    """Each split's images, from the first source that has any: data.yaml, lists, folders, COCO files."""
    inventory = layout.inventory
    members = _from_sources(layout.sources, inventory, problems)
    if not members:
        members = _from_lists(inventory, problems)
    elif layout.data_yaml:
        # A split that the data.yaml names with a wrong path may still be there as a folder.
        taken = set().union(*members.values())
        for split, images in _from_folders(inventory).items():
            if split in layout.data_yaml.sources and split not in members and images - taken:
                members[split] = images - taken
    if not members:
        by_folder = _from_folders(inventory)
        members = by_coco_file if len(by_coco_file) > len(by_folder) else by_folder

    if layout.data_yaml:
        _check_missing_sources(layout.data_yaml, members, inventory, problems)
    for split in ("val", "test"):
        if split in members and members[split] >= members.get("train", {Path()}):
            problems.warn(f"The given {split} split is the training set itself, so it is not used.")
            members.pop(split)
    return members


def _check_missing_sources(
    data_yaml: DataYaml, members: Members, inventory: Inventory, problems: Problems
) -> None:
    """Roboflow names splits that it does not export. But with images left over, the path is likely a typo."""
    assigned = set().union(*members.values())
    left_over = any(image not in assigned for image in inventory.images)
    for split, entries in data_yaml.sources.items():
        if entries and split not in members:
            fault = f"there are no images at {quoted(entries[0])}, the path for `{split}`."
            if left_over:
                problems.error(BadFile(data_yaml.file, f"{fault} Correct it, or remove the key."))
            else:
                problems.warn(f"{data_yaml.file.name}: {fault}", [data_yaml.file])


def is_image_list(file: Path, inventory: Inventory) -> bool:
    """Whether this is a `train.txt` or the like, in the top folder or among VOC's image sets."""
    folders = [folder.lower() for folder in inventory.folders(file)]
    in_place = len(folders) <= 1 or folders[-1] == "imagesets" or folders[-2:] == ["imagesets", "main"]
    is_label = inventory.has_stem(file.stem) and "imagesets" not in folders
    return in_place and file.suffix.lower() == ".txt" and _list_name(file) is not None and not is_label


def _list_name(file: Path) -> str | None:
    return "trainval" if file.stem.lower() == "trainval" else split_called(file.stem)


def _from_lists(inventory: Inventory, problems: Problems) -> Members:
    sources = defaultdict(list)
    for file in inventory.files:
        if is_image_list(file, inventory):
            sources[_list_name(file) or ""].append(file)
    members = _from_sources(sources, inventory, problems)
    both = members.pop("trainval", set())
    if "train" not in members and both:
        members["train"] = both - members.get("val", set())
    return members


def _from_sources(sources: dict[str, list[Path]], inventory: Inventory, problems: Problems) -> Members:
    members: Members = defaultdict(set)
    for split, paths in sources.items():
        for path in paths:
            if path.is_dir():
                depth = len(path.parts)
                members[split] |= {image for image in inventory.images if image.parts[:depth] == path.parts}
            elif path.suffix.lower() in IMAGE_SUFFIXES:
                members[split].add(path)
            else:
                with problems.collecting():
                    members[split] |= _listed_images(path, split, inventory, problems)
    return {split: images for split, images in members.items() if images}


def _listed_images(file: Path, split: str, inventory: Inventory, problems: Problems) -> set[Path]:
    hint = None if split == "trainval" else split
    found = {line: inventory.find(line, file, hint) for _, line in numbered_lines(file)}
    missing = [line for line, image in found.items() if image is None]
    if not found:
        problems.warn(f"{file.name} is empty, so it gives no images to {split}.", [file])
    if missing and len(missing) == len(found):
        raise BadFile(file, f"lists no image that exists: {some_of(missing)}. Write one image a line.")
    if missing:
        message = f"{file.name} lists images that do not exist ({len(missing)}): {some_of(missing)}."
        problems.warn(message, [file])
    return {image for image in found.values() if image}


def _from_folders(inventory: Inventory) -> Members:
    members: Members = defaultdict(set)
    for image in inventory.images:
        if split := split_in(inventory.folders(image)):
            members[split].add(image)
    return dict(members)
