"""The CSV file in which a user says which images belong together."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from gpr_lightning.data.classes import name_key
from gpr_lightning.data.formats.text import read_text
from gpr_lightning.data.inventory import Inventory
from gpr_lightning.data.problems import BadFile, Problems, quoted

COLUMNS = ("image", "group")


def read_group_table(table: Path, inventory: Inventory, problems: Problems) -> dict[Path, str]:
    """Image to group. Group names that differ only in case or spaces are one."""
    groups: dict[Path, str] = {}
    for place, name, group in _rows(table):
        with problems.collecting():
            image = inventory.find(name, table)
            if image is None or not group:
                fault = "has no group" if image else "is not in the dataset"
                raise BadFile(table, f"{quoted(name)} {fault}. Correct or remove the row.", place)
            if groups.setdefault(image, name_key(group)) != name_key(group):
                raise BadFile(table, f"{quoted(name)} has two groups. Keep one.", place)
    return groups


def _rows(table: Path) -> Iterator[tuple[str, str, str]]:
    """Place, image and group of each row below the header, which also shows the spreadsheet's separator."""
    text = read_text(table)
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            keys = ([name_key(cell) for cell in row] for row in rows)
            header = next((row for row in keys if set(COLUMNS) <= set(row)), None)
            if header is None:
                continue
            for row in rows:
                cells = dict(zip(header, row, strict=False))
                name, group = (cells.get(column, "").strip() for column in COLUMNS)
                if name or group:
                    yield f"line {rows.line_num}", name, group
        except csv.Error as error:
            raise BadFile(
                table, f"is not valid CSV ({error}). Save it again.", f"line {rows.line_num}"
            ) from None
        return
    raise BadFile(table, "has no header. Start it with the line `image,group`.")
