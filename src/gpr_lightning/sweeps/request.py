"""The jobs that one command asks for."""

from pathlib import Path
from typing import NamedTuple

from gpr_lightning.settings.run import RunSettings
from gpr_lightning.settings.table import TableSettings


class Job(NamedTuple):
    variant: str  # names its folder and its row in results.csv
    label: str  # names its row in the table
    settings: RunSettings


class Request(NamedTuple):
    """A sweep if there is a `table`, and otherwise a single job."""

    jobs: list[Job]
    table: TableSettings | None
    out: Path | None
