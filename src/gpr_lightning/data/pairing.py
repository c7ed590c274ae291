"""Which image a label file belongs to, when the two share a stem but perhaps not a folder."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from gpr_lightning.data.images import IMAGE_SUFFIXES
from gpr_lightning.data.inventory import Inventory, common_depth, folded
from gpr_lightning.data.problems import BadFile, Problems, some_of
from gpr_lightning.data.split_names import split_called, split_in


def pair_with_images(files: Sequence[Path], inventory: Inventory, problems: Problems) -> dict[Path, Path]:
    """Label file to image. Files without an image are left out.

    A folder of labels serves only the image folders closest to it. So where names repeat across folders,
    a label whose image was deleted does not move to a namesake.
    """
    images: dict[Path, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    folders_with_stem: dict[str, set[Path]] = defaultdict(set)
    for image in inventory.images:
        images[image.parent][folded(image.stem)].append(image)
        folders_with_stem[folded(image.stem)].add(image.parent)
    labels: dict[Path, list[Path]] = defaultdict(list)
    for file in files:
        labels[file.parent].append(file)

    pairs = {}
    for folder, siblings in labels.items():
        holders = set().union(*(folders_with_stem.get(_stem(file), ()) for file in siblings))
        closest = _closest(folder, holders, inventory.root)
        for file in siblings:
            stem = _stem(file)
            candidates = [i for holder in closest & folders_with_stem[stem] for i in images[holder][stem]]
            candidates = [i for i in candidates if i.parent == folder] or candidates
            candidates = [i for i in candidates if file.stem in (i.stem, i.name)] or candidates
            if len(candidates) == 1:
                pairs[file] = candidates[0]
            elif candidates:
                names = some_of(sorted(map(inventory.name, candidates)))
                problems.error(BadFile(file, f"could label any of {names}. Rename or remove all but one."))
    return pairs


def _stem(file: Path) -> str:
    """`a` for both `a.txt` and `a.png.txt`."""
    inner = Path(file.stem)
    return folded(inner.stem if inner.suffix.lower() in IMAGE_SUFFIXES else file.stem)


def _closest(folder: Path, holders: set[Path], root: Path) -> set[Path]:
    def words(path: Path) -> list[str]:
        return [split_called(part) or folded(part) for part in path.parts[len(root.parts) :]]

    own = words(folder)
    split = split_in(own)
    closeness = {
        holder: (common_depth(folder, holder), len(set(own) & set(theirs)))
        for holder in holders
        for theirs in [words(holder)]
        if split is None or split_in(theirs) in (split, None)
    }
    best = max(closeness.values(), default=None)
    return {holder for holder, value in closeness.items() if value == best}
