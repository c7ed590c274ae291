"""Where a dataset's files are, starting from a folder or a data.yaml."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gpr_lightning.data.formats.data_yaml import YAML_SUFFIXES, DataYaml, read_data_yaml
from gpr_lightning.data.formats.text import numbered_lines
from gpr_lightning.data.images import IMAGE_SUFFIXES
from gpr_lightning.data.inventory import Inventory, folded, written_path
from gpr_lightning.data.problems import BadFile, quoted, some_of
from gpr_lightning.errors import UserError


@dataclass(frozen=True)
class Layout:
    """`sources` holds the existing folders, lists and images that the data.yaml names for each split."""

    inventory: Inventory
    data_yaml: DataYaml | None
    sources: dict[str, list[Path]]


def find_layout(location: Path) -> Layout:
    location = _absolute(location.expanduser())
    if location.is_dir():
        folder, data_yaml = _yaml_in(location)
    elif location.is_file() and location.suffix.lower() in YAML_SUFFIXES:
        folder, data_yaml = location.parent, _required_yaml(location)
    elif location.exists():
        raise UserError(f"{location} is not a folder or a data.yaml. Give the folder that holds the dataset.")
    else:
        raise UserError(f"{location} does not exist. Give the dataset's folder or its data.yaml.")

    sources, folders = {}, {folder}
    if data_yaml:
        sources = _locate_sources(data_yaml)
        paths = [path for own in sources.values() for path in own]
        for image_folder in (found for path in paths for found in _image_folders(path, data_yaml)):
            if not image_folder.is_relative_to(folder):
                folders |= {image_folder, *_label_folder(image_folder)}
    inventory = Inventory(Path(os.path.commonpath(list(folders))), sorted(folders))
    if not inventory.images:
        raise UserError(f"{location} holds no PNG, JPEG, BMP or TIFF images. Give the dataset's top folder.")
    return Layout(inventory, data_yaml, sources)


def _absolute(path: Path) -> Path:
    """Without following links, which would part linked images from their labels."""
    return Path(os.path.normpath(path.absolute()))


def _yaml_in(location: Path) -> tuple[Path, DataYaml | None]:
    entries = [entry for entry in _listing(location) if not entry.name.startswith((".", "__MACOSX"))]
    # Unpacking an archive often wraps the dataset in one more folder.
    if len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink():
        return location, _yaml_in(entries[0])[1]
    files = [entry for entry in entries if entry.suffix.lower() in YAML_SUFFIXES and entry.is_file()]
    for file in files:
        if file.stem.lower() == "data":
            return location, _required_yaml(file)
    found = [data_yaml for data_yaml in map(read_data_yaml, files) if data_yaml]
    if len(found) > 1:
        names = some_of([data_yaml.file.name for data_yaml in found])
        raise UserError(f"{location} is described by several files: {names}. Give the path of one of them.")
    return location, found[0] if found else None


def _required_yaml(file: Path) -> DataYaml:
    data_yaml = read_data_yaml(file)
    if data_yaml is None:
        raise BadFile(file, "has none of the keys `names`, `train`, `val` and `test`. Add them or remove it.")
    return data_yaml


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise BadFile(folder, f"cannot be listed ({error.strerror}). Check its permissions.") from None


def _locate_sources(data_yaml: DataYaml) -> dict[str, list[Path]]:
    sources = {}
    for split, entries in data_yaml.sources.items():
        located = {entry: _locate(written_path(entry), data_yaml) for entry in entries}
        absent = [entry for entry, path in located.items() if path is None]
        if absent and len(absent) < len(located):
            raise BadFile(
                data_yaml.file, f"{quoted(absent[0])} in `{split}` does not exist. Correct the path."
            )
        if located and not absent:
            sources[split] = [path for path in located.values() if path]
    return sources


def _locate(entry: PurePosixPath, data_yaml: DataYaml) -> Path | None:
    """Files beside the data.yaml come before an absolute `path`, so a copied dataset is read in its place."""
    folder, base = data_yaml.file.parent, written_path(data_yaml.base)
    inside = PurePosixPath(*(part for part in entry.parts if part != ".."))
    tails = [PurePosixPath(*entry.parts[start:]) for start in range(1, len(entry.parts))]
    nearby = [] if base.is_absolute() or ".." in base.parts else [base / inside]
    candidates = [*nearby, inside, base / entry, entry]
    if entry.is_absolute() or ":" in str(entry):
        candidates = [*tails[:-1], entry, *tails[-1:]]
    else:
        candidates += tails[:-1]
    return next(filter(None, (_ignoring_case(folder, candidate) for candidate in candidates)), None)


def _ignoring_case(folder: Path, relative: PurePosixPath) -> Path | None:
    path = folder
    for part in relative.parts:
        if os.path.exists(path / part):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            path /= part
            continue
        namesakes = (
            [entry for entry in _listing(path) if folded(entry.name) == folded(part)] if path.is_dir() else []
        )
        if not namesakes:
            return None
        path = namesakes[0]
    return _absolute(path)


def _image_folders(source: Path, data_yaml: DataYaml) -> set[Path]:
    if source.is_dir():
        return {source}
    if source.suffix.lower() in IMAGE_SUFFIXES:
        return {source.parent}
    one_per_folder = {
        entry.parent: entry for _, line in numbered_lines(source) for entry in [written_path(line)]
    }
    folders = set()
    for entry in one_per_folder.values():
        beside_list = None if entry.is_absolute() else _ignoring_case(source.parent, entry)
        image = beside_list or _locate(entry, data_yaml)
        if image and image.suffix.lower() in IMAGE_SUFFIXES:
            folders.add(image.parent)
    return folders or {source.parent}


def _label_folder(image_folder: Path) -> list[Path]:
    """The same path with its last `images` changed to `labels`, if that exists."""
    parts = list(image_folder.parts)
    for position in reversed(range(len(parts))):
        if parts[position].lower() == "images":
            found = _ignoring_case(Path(*parts[:position]), PurePosixPath("labels", *parts[position + 1 :]))
            return [found] if found else []
    return []
