"""The words that folders and files use for the three splits."""

import re
from collections.abc import Sequence

SPELLINGS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}
# Words that may accompany a split's name. Any other, as in `test_site_3`, makes it an ordinary folder.
FILLERS = frozenset(
    {"set", "data", "split", "images", "image", "imgs", "img", "labels", "annotations", "instances", "coco"}
)


def split_called(name: str) -> str | None:
    """The split that a name such as `valid`, `train2017` or `instances_Test` stands for."""
    without_year = re.sub(r"20\d\d$", "", name.casefold())
    words = [word for word in re.split(r"[\s_.-]+", without_year) if word and word not in FILLERS]
    return SPELLINGS.get(words[0]) if len(words) == 1 else None


def split_in(folders: Sequence[str]) -> str | None:
    """The split named by the outermost of these folders that names one."""
    return next(filter(None, map(split_called, folders)), None)
