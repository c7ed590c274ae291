"""The files of a dataset, and the look-up of an image from the ways other files refer to it."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from gpr_lightning.data.images import IMAGE_SUFFIXES
from gpr_lightning.data.problems import BadFile, quoted, some_of
from gpr_lightning.data.split_names import split_in


def folded(text: str) -> str:
    """Equal for names that Windows or macOS treats as one."""
    return unicodedata.normalize("NFC", text).casefold()


def written_path(text: str) -> PurePosixPath:
    """A path written on any system."""
    return PurePosixPath(text.strip().strip('"').replace("\\", "/"))


def walk(folder: Path, ancestors: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Visible regular files, following links except those that lead back up."""
    real = os.path.realpath(folder)
    if real in ancestors or any(Path(ancestor).is_relative_to(real) for ancestor in ancestors):
        return
    try:
        with os.scandir(folder) as listing:
            entries = [
                entry for entry in listing if not entry.name.startswith(".") and entry.name != "__MACOSX"
            ]
        for entry in entries:
            if entry.is_dir():
                yield from walk(folder / entry.name, ancestors | {real})
            # A dead link is kept, so that it is reported instead of silently missed.
            elif entry.is_file() or not (folder / entry.name).exists():
                yield folder / entry.name
    except OSError as error:
        raise BadFile(folder, f"cannot be listed ({error.strerror}). Check its permissions.") from None


class Inventory:
    """`files` and `images` are sorted by name, so nothing depends on the file system's order."""

    def __init__(self, root: Path, folders: Sequence[Path]) -> None:
        self.root = root
        self._depth = len(root.parts)
        self.files = sorted({file for folder in folders for file in walk(folder)}, key=self.name)
        self.images = [file for file in self.files if file.suffix.lower() in IMAGE_SUFFIXES]
        # Keyed by every tail of the path without its suffix: (stem,), (folder, stem) and so on.
        self._by_tail: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for image in self.images:
            parts = (*map(folded, self.folders(image)), folded(image.stem))
            for start in range(len(parts)):
                self._by_tail[parts[start:]].append(image)

    def name(self, file: Path) -> str:
        return "/".join(file.parts[self._depth :])

    def folders(self, file: Path) -> tuple[str, ...]:
        """The folders between the root and the file."""
        return file.parts[self._depth : -1]

    def has_stem(self, stem: str) -> bool:
        return (folded(stem),) in self._by_tail

    def find(self, reference: str, source: Path, split: str | None = None) -> Path | None:
        """The image that the file `source` means by a path, which may be from another machine, or a stem.

        Images in a folder named for another split than `split` are no candidates, unless the path says so.
        """
        candidates = self._matching(reference, split) or self._matching(unquote(reference), split)
        if len(candidates) > 1:
            suffix = written_path(reference).suffix.lower()
            rank = {
                image: (common_depth(image.parent, source.parent), image.suffix.lower() == suffix)
                for image in candidates
            }
            best = max(rank.values())
            candidates = [image for image in candidates if rank[image] == best]
        if len(candidates) > 1:
            names = some_of([self.name(image) for image in candidates])
            raise BadFile(source, f"{quoted(reference)} could be any of {names}. Write its full path.")
        return candidates[0] if candidates else None

    def _matching(self, reference: str, split: str | None) -> list[Path]:
        path = written_path(reference)
        stem = path.stem if path.suffix.lower() in IMAGE_SUFFIXES else path.name
        parts = tuple(map(folded, (*path.parent.parts, stem)))
        for start in range(len(parts)):
            images = self._by_tail.get(parts[start:], [])
            if split and not split_in(parts[start:-1]):
                images = [image for image in images if split_in(self.folders(image)) in (split, None)]
            if images:
                return [image for image in images if image.stem == stem] or images
        return []


def common_depth(first: Path, second: Path) -> int:
    """How many leading parts two paths share."""
    pairs = zip(first.parts, second.parts, strict=False)
    return next((i for i, (a, b) in enumerate(pairs) if a != b), min(len(first.parts), len(second.parts)))
