"""The jobs that one command asks for."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gpr_lightning.settings.launcher import BasicLauncher, Launcher
from gpr_lightning.settings.run import RunSettings
from gpr_lightning.settings.search import SearchSettings, Space
from gpr_lightning.settings.table import TableSettings


class Job(NamedTuple):
    variant: str  # names its folder and its row in results.csv
    label: str  # names its row in the table
    settings: RunSettings

    def describe(self) -> str:
        fold = self.settings.data.fold
        return f"{self.label}, seed {self.settings.seed}" + ("" if fold is None else f", fold {fold}")


class Search(NamedTuple):
    settings: SearchSettings
    space: Space
    # The arguments that all trials share, and what makes a trial's jobs from its own: one for each seed.
    arguments: list[str]
    jobs_for: Callable[[list[str]], list[Job]]


class Request(NamedTuple):
    """A sweep if there is a `table`, and otherwise a single job. A `search` varies the settings of `jobs`."""

    jobs: list[Job]
    table: TableSettings | None
    out: Path | None
    launcher: Launcher = BasicLauncher()
    search: Search | None = None
