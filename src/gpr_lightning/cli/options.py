"""Options that several tools share."""

from typing import Annotated

import typer

from gpr_lightning.errors import UserError

Rename = Annotated[list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename or merge classes.")]


def parse_renames(options: list[str] | None) -> dict[str, str]:
    pairs = [option.partition("=")[::2] for option in options or []]
    if not all(old.strip() and new.strip() for old, new in pairs):
        raise UserError("--rename needs two class names, as in --rename void=cavity.")
    return dict(pairs)
