"""The list of a sweep's jobs, from which its tables can be rebuilt without the command that made it."""

from pathlib import Path

from pydantic import Field, NonNegativeInt

from gpr_lightning.errors import UserError
from gpr_lightning.files import read_json
from gpr_lightning.reports.results import reading
from gpr_lightning.settings.base import Settings
from gpr_lightning.settings.table import TableSettings

FORMAT_VERSION = 1
MANIFEST_FILE = "sweep.json"


class ManifestRow(Settings):
    # A folder within the sweep's, and a spreadsheet cell that starts no formula.
    variant: str = Field(pattern=r"^\w[^/\\]*$")
    label: str
    folds: tuple[NonNegativeInt | None, ...] = Field(min_length=1)


class Manifest(Settings):
    """Every row has a job for each of its `folds` and each of the `seeds`."""

    format_version: int = FORMAT_VERSION
    table: TableSettings
    rows: tuple[ManifestRow, ...] = Field(min_length=1)
    seeds: tuple[NonNegativeInt, ...] = Field(min_length=1)


def read_manifest(out: Path) -> Manifest:
    with reading(out / MANIFEST_FILE) as path:
        stored = read_json(path)
        if stored["format_version"] > FORMAT_VERSION:
            raise UserError(f"{path} was written by a newer gpr-lightning. Upgrade to read it.")
        return Manifest.model_validate(stored)
