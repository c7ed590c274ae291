"""Where a dataset's files are, starting from a folder or a data.yaml."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gpr_lightning.data.formats.data_yaml import YAML_SUFFIXES, DataYaml, read_data_yaml
from gpr_lightning.data.formats.text import numbered_lines
from gpr_lightning.data.images import IMAGE_SUFFIXES
from gpr_lightning.data.inventory import Inventory, folded, written_path
from gpr_lightning.data.problems import BadFile, Problems, quoted, some_of
from gpr_lightning.errors import UserError


@dataclass(frozen=True)
class Layout:
    """`sources` holds the existing folders, lists and images that the data.yaml names for each split."""

    inventory: Inventory
    data_yaml: DataYaml | None
    sources: dict[str, list[Path]]


def find_layout(location: Path, problems: Problems) -> Layout:
    location = _absolute(location.expanduser())
    if location.is_dir():
        folder, data_yaml = _yaml_in(location)
    elif location.is_file() and location.suffix.lower() in YAML_SUFFIXES:
        folder, data_yaml = location.parent, _required_yaml(location)
    elif location.exists():
        raise UserError(f"{location} is not a folder or a data.yaml. Give the folder that holds the dataset.")
    else:
        raise UserError(f"{location} does not exist. Give the dataset's folder or its data.yaml.")

    sources = _locate_sources(data_yaml, problems) if data_yaml else {}
    folders = {folder}
    for source in (source for paths in sources.values() for source in paths):
        for image_folder in _image_folders(source):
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


def _locate_sources(data_yaml: DataYaml, problems: Problems) -> dict[str, list[Path]]:
    sources, missing = {}, []
    for split, entries in data_yaml.sources.items():
        located = {entry: _locate(written_path(entry), data_yaml) for entry in entries}
        absent = [entry for entry, path in located.items() if path is None]
        if absent and len(absent) < len(located):
            raise BadFile(
                data_yaml.file, f"{quoted(absent[0])} in `{split}` does not exist. Correct the path."
            )
        if absent:
            missing.append(f"`{split}` is {quoted(absent[0])}")
        elif located:
            sources[split] = [path for path in located.values() if path]
    # Roboflow names all three splits whether or not it exports them.
    for entry in missing:
        problems.warn(f"{data_yaml.file.name}: {entry}, which does not exist.", [data_yaml.file])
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


def _image_folders(source: Path) -> set[Path]:
    if source.is_dir():
        return {source}
    if source.suffix.lower() in IMAGE_SUFFIXES:
        return {source.parent}
    # Listed images are looked for beside the list first, again for the sake of copied datasets.
    folders = set()
    for listed in {written_path(line).parent for _, line in numbered_lines(source)}:
        tails = [PurePosixPath(*listed.parts[start:]) for start in range(1, len(listed.parts) - 1)]
        candidates = [*tails, listed] if listed.is_absolute() else [listed]
        found = next(filter(None, (_ignoring_case(source.parent, path) for path in candidates)), None)
        if found and found.is_dir():
            folders.add(found)
    return folders or {source.parent}


def _label_folder(image_folder: Path) -> list[Path]:
    """The same path with its last `images` changed to `labels`, if that exists."""
    parts = list(image_folder.parts)
    for position in reversed(range(len(parts))):
        if parts[position].lower() == "images":
            found = _ignoring_case(Path(*parts[:position]), PurePosixPath("labels", *parts[position + 1 :]))
            return [found] if found else []
    return []
