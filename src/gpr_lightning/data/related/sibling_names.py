"""Augmented copies that their names give away, however much their pixels were changed."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import PurePosixPath

from gpr_lightning.data.inventory import folded
from gpr_lightning.data.split_names import split_called

ROBOFLOW_ENDING = re.compile(r"(_(jpe?g|png|bmp|tiff?))?\.rf\.[0-9a-z]+$")
# At most three digits, so that `aug_2024` remains a date.
AUGMENTED_ENDING = re.compile(
    r"([ _-]+(aug(mented)?|[hv]?flip(ped)?|mirror(ed)?|rot(ated)?|nois[ey]|copy)([ _-]?\(?\d{1,3}\)?)?)+$"
)


def sibling_keys(names: Sequence[str]) -> list[Hashable | None]:
    """For each image path, a key shared by `7.png`, `7_aug_2.png` and `7_png.rf.1f3a.jpg`, or None."""
    paths = [PurePosixPath(folded(name)) for name in names]
    originals = [AUGMENTED_ENDING.sub("", ROBOFLOW_ENDING.sub("", path.stem)) for path in paths]
    families = defaultdict(list)
    for position, (path, original) in enumerate(zip(paths, originals, strict=True)):
        folders = tuple(folder for folder in path.parent.parts if not split_called(folder))
        families[folders, original].append(position)

    keys: list[Hashable | None] = [None] * len(names)
    for family, members in families.items():
        stems = {paths[position].stem for position in members}
        if stems != {family[1]}:
            # A name that occurs twice shows that each split numbers its images afresh.
            restarts = len(stems) < len(members)
            for position in members:
                keys[position] = (family, paths[position].parent) if restarts else family
    return keys
