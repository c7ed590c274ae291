"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from gpr_lightning.errors import UserError


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run, a sweep or its job.")],
    data: Annotated[Path | None, typer.Option(help="Where the dataset is now, if it has moved.")] = None,
) -> None:
    """Rebuild the tables and figures of a run or a sweep."""
    from gpr_lightning.reports.formats import as_markdown
    from gpr_lightning.reports.page import FIGURES_FOLDER, PAGE_FILE, write_page, write_tables
    from gpr_lightning.sweeps.collection import read_study

    if data and not data.is_dir():
        raise UserError(f"{data} is not a folder. Give --data the folder that the dataset was moved to.")
    study = read_study(folder, data)
    print(as_markdown(write_tables(study)), flush=True)
    drawn = sum(bool(section.png) for section in write_page(study))
    print(f"Wrote {folder / PAGE_FILE}, and {drawn} figures as PNG and PDF to {folder / FIGURES_FOLDER}")
