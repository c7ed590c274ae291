"""The text files beside a data file."""

from collections.abc import Iterator
from pathlib import Path


def find_sidecar(data: Path, suffix: str) -> Path | None:
    """The file named like `data` but for `suffix`, in any letter case. The same spelling comes first."""
    wanted = (data.stem + suffix).casefold()
    found = [path for path in data.parent.iterdir() if path.name.casefold() == wanted and path.is_file()]
    return min(found, key=lambda path: (path.stem != data.stem, path.name), default=None)


def lines(path: Path) -> Iterator[str]:
    """The stripped lines that are not blank. Whatever the code page, the fields that matter are ASCII."""
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        yield from filter(None, map(str.strip, stream))
