"""The files that `predict` was given."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gpr_lightning.data.images import IMAGE_SUFFIXES
from gpr_lightning.data.inventory import walk
from gpr_lightning.errors import UserError
from gpr_lightning.radar.reading import SURVEY_SUFFIXES, find_surveys


def is_survey(path: Path) -> bool:
    return path.suffix.lower() in SURVEY_SUFFIXES


def find_inputs(paths: Sequence[Path], skipped: Path) -> dict[Path, str]:
    """Every survey and image once, with a name that tells it from the others. Folders are searched, except
    for `skipped` within them."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist. Check the path.")
        found = [path]
        if path.is_dir():
            found = find_surveys([path]) + sorted(f for f in walk(path) if f.suffix.lower() in IMAGE_SUFFIXES)
            if not path.resolve().is_relative_to(skipped := skipped.resolve()):
                found = [file for file in found if not file.resolve().is_relative_to(skipped)]
        if not found:
            raise UserError(
                f"{path} holds no raw survey and no PNG, JPEG, BMP or TIFF image. Check the path."
            )
        for file in found:
            files.setdefault(file.resolve(), Path(os.path.normpath(file.absolute())))
    if max(Counter(file.name for file in files.values()).values()) == 1:
        return {file: file.name for file in files.values()}
    root = os.path.commonpath(list(files.values()))
    return {file: file.relative_to(root).as_posix() for file in files.values()}
