"""Class names: for YOLO's ids, across spellings, and after the user's renaming."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gpr_lightning.data.formats.data_yaml import read_data_yaml
from gpr_lightning.data.formats.labels import Labels
from gpr_lightning.data.formats.yolo import CLASS_LISTS, read_class_list
from gpr_lightning.data.inventory import Inventory, common_depth
from gpr_lightning.data.layout import Layout
from gpr_lightning.data.limits import MAX_CLASSES
from gpr_lightning.data.problems import BadFile, Problems, quoted, some_of
from gpr_lightning.data.split_names import FILLERS, split_called
from gpr_lightning.errors import UserError


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spaces or character width."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in letters if letter.isprintable() and letter != " ")


def name_yolo_classes(
    chosen: dict[Path, Labels], layout: Layout, problems: Problems
) -> tuple[dict[Path, Labels], list[str]]:
    """The same labels with names in place of YOLO's ids, and those names in the order of their ids."""
    yolo = {image: labels for image, labels in chosen.items() if labels.format == "YOLO" and labels.boxes}
    if not yolo:
        return chosen, list(layout.data_yaml.names.values()) if layout.data_yaml else []
    tables = _name_tables(layout, problems)
    if not tables:
        if any(labels.boxes and labels.format != "YOLO" for labels in chosen.values()):
            fault = "has class ids where other images have class names. Add a classes.txt that names the ids."
            raise BadFile(next(iter(yolo.values())).file, fault)
        return _name_without_list(chosen, yolo, layout.inventory, problems)

    named = dict(chosen)
    folders = {labels.file.parent for labels in yolo.values()}
    sources = {folder: _nearest_table(folder, tables) for folder in sorted(folders)}
    for image, labels in yolo.items():
        source = sources[labels.file.parent]
        boxes = []
        for box in labels.boxes:
            if name := tables[source].get(int(box.label)):
                boxes.append(box._replace(label=name))
            else:
                fault = f"class id {box.label} has no name in {source.name}. Add one, or count from 0."
                problems.error(BadFile(labels.file, fault, box.place))
        named[image] = replace(labels, boxes=boxes)
    return named, [name for source in sources.values() for name in tables[source].values()]


def _name_tables(layout: Layout, problems: Problems) -> dict[Path, dict[int, str]]:
    files = [file for file in layout.inventory.files if file.name.lower() in CLASS_LISTS]
    if not (layout.data_yaml and layout.data_yaml.names):
        return {file: read_class_list(file) for file in files} or _names_above(layout.inventory.root)
    names = layout.data_yaml.names
    for file in files:
        try:
            listed = read_class_list(file)
        except BadFile:
            continue  # The data.yaml has the names, so an unreadable list beside it does no harm.
        if any(name_key(name) != name_key(names.get(class_id, name)) for class_id, name in listed.items()):
            problems.warn_about(
                [file], f"Class lists that differ from {layout.data_yaml.file.name} are not used"
            )
    return {layout.data_yaml.file: names}


def _names_above(root: Path) -> dict[Path, dict[int, str]]:
    """A split's folder, given on its own, takes the names of the dataset that it is part of."""
    file = root.parent / "data.yaml"
    data_yaml = read_data_yaml(file) if split_called(root.name) and file.is_file() else None
    return {file: data_yaml.names} if data_yaml and data_yaml.names else {}


def _nearest_table(folder: Path, tables: dict[Path, dict[int, str]]) -> Path:
    closeness = {
        file: (common_depth(folder, file.parent), folder.is_relative_to(file.parent)) for file in tables
    }
    best = max(closeness.values())
    first, *others = (file for file in tables if closeness[file] == best)
    if any(tables[other] != tables[first] for other in others):
        raise BadFile(
            folder, f"could take its class names from {first} or {others[0]}. Give it a classes.txt."
        )
    return first


def _name_without_list(
    chosen: dict[Path, Labels], yolo: dict[Path, Labels], inventory: Inventory, problems: Problems
) -> tuple[dict[Path, Labels], list[str]]:
    """By folder where several folders use one and the same id, otherwise by the ids themselves."""
    ids = sorted({int(box.label) for labels in yolo.values() for box in labels.boxes})
    folders = {image: _class_folder(inventory.folders(image)) for image in yolo}
    by_folder = len(ids) == 1 and len(set(folders.values())) > 1 and all(folders.values())
    names = sorted(set(folders.values())) if by_folder else [str(class_id) for class_id in ids]
    source = f"their folders, as every box has id {ids[0]}" if by_folder else "their ids"
    problems.warn(
        f"Classes are named after {source}: {some_of(names)}. A classes.txt would name them instead."
    )
    named = dict(chosen)
    for image, labels in yolo.items():
        boxes = [box._replace(label=folders[image] if by_folder else str(box.label)) for box in labels.boxes]
        named[image] = replace(labels, boxes=boxes)
    return named, names


def _class_folder(folders: Sequence[str]) -> str:
    return next(
        (name for name in reversed(folders) if name.lower() not in FILLERS and not split_called(name)), ""
    )


def number_classes(
    declared: Sequence[str], used: Iterable[str], rename: Mapping[str, str], problems: Problems
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The final class names, and the index among them of every spelling.

    Declared classes keep their order and spelling. Others follow alphabetically, in their commonest spelling.
    """
    counts = Counter(used)
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys([*declared, *sorted(counts, key=lambda n: (name_key(n), -counts[n], n))]):
        spellings.setdefault(name_key(name), []).append(name)
    if len(spellings) > MAX_CLASSES:
        raise UserError(
            f"The labels have more than {MAX_CLASSES:,} class names. Name kinds, not single boxes."
        )
    for names in spellings.values():
        if len(names) > 1:
            problems.warn(f"{some_of([quoted(name) for name in names])} are read as one class.")
    for old in rename:
        if name_key(old) not in spellings:
            known = some_of([names[0] for names in spellings.values()], shown=20)
            raise UserError(f"data.rename names the class {quoted(old)}, but the classes are: {known}.")

    new_names = {name_key(old): new for old, new in rename.items()}
    final: dict[str, tuple[int, str]] = {}
    index = {}
    for key, names in spellings.items():
        name = new_names.get(key, names[0])
        position, _ = final.setdefault(name_key(name), (len(final), name))
        index.update(dict.fromkeys(names, position))
    return tuple(name for _, name in final.values()), index
