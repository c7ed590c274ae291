"""Which image a label file belongs to, when the two share a stem but perhaps not a folder."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gpr_lightning.data.images import IMAGE_SUFFIXES
from gpr_lightning.data.inventory import Inventory, folded
from gpr_lightning.data.problems import BadFile, Problems, some_of
from gpr_lightning.data.split_names import split_called, split_in


def pair_with_images(files: Sequence[Path], inventory: Inventory, problems: Problems) -> dict[Path, Path]:
    """Label file to image. Files without an image are left out.

    A folder of labels serves only the image folders closest to it. So where names repeat across folders,
    a label whose image was deleted does not move to a namesake.
    """
    namesakes: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    ancestors = cache(
        lambda folder: [folder, *folder.parents[: len(folder.parts) - len(inventory.root.parts)]]
    )
    for image in inventory.images:
        for ancestor in ancestors(image.parent):
            namesakes[ancestor, folded(image.stem)].append(image)
    stems: dict[Path, dict[Path, str]] = defaultdict(dict)
    for file in files:
        stems[file.parent][file] = _stem(file)

    pairs = {}
    for folder, stem_of in stems.items():
        for ancestor in ancestors(folder):
            holders = {
                image.parent for stem in stem_of.values() for image in namesakes.get((ancestor, stem), [])
            }
            if closest := _closest(folder, holders, inventory.root):
                break
        for file, stem in stem_of.items():
            candidates = [image for image in namesakes.get((ancestor, stem), []) if image.parent in closest]
            candidates = [image for image in candidates if image.parent == folder] or candidates
            candidates = [
                image for image in candidates if file.stem in (image.stem, image.name)
            ] or candidates
            if len(candidates) == 1:
                pairs[file] = candidates[0]
            elif candidates:
                names = some_of([inventory.name(image) for image in candidates])
                problems.error(BadFile(file, f"could label any of {names}. Rename or remove all but one."))
    return pairs


def _stem(file: Path) -> str:
    """`a` for both `a.txt` and `a.png.txt`."""
    inner = Path(file.stem)
    return folded(inner.stem if inner.suffix.lower() in IMAGE_SUFFIXES else file.stem)


def _closest(folder: Path, holders: set[Path], root: Path) -> set[Path]:
    """The image folders whose paths share most names with `folder`'s, and name no other split."""

    def words(path: Path) -> list[str]:
        return [split_called(part) or folded(part) for part in path.parts[len(root.parts) :]]

    own = words(folder)
    split = split_in(own)
    closeness = {
        holder: len(set(own) & set(theirs))
        for holder in holders
        for theirs in [words(holder)]
        if split is None or split_in(theirs) in (split, None)
    }
    best = max(closeness.values(), default=None)
    return {holder for holder, value in closeness.items() if value == best}
