"""Lists of defects as CSV: the one that `predict` wrote, and the user's own of known defects."""

import csv
import io
import math
import re
from pathlib import Path
from typing import Any, NamedTuple

from gpr_lightning.data.classes import name_key
from gpr_lightning.data.formats.labels import class_name, number
from gpr_lightning.data.formats.text import read_json, read_text
from gpr_lightning.data.problems import BadFile, quoted
from gpr_lightning.settings.imaging import Imaging

DEFECTS_FILE, SUMMARY_FILE, KNOWN_FILE = "defects.csv", "summary.json", "true_defects.csv"
SUMMARY_VERSION = 1
REQUIRED = ("class", "start_m", "end_m")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Listed(NamedTuple):
    """A defect in a list. `time_ns` is NaN, and `source` empty, where the list does not say."""

    name: str
    start_m: float
    end_m: float
    time_ns: float = math.nan
    source: str = ""
    confidence: float = 1.0


class Stretch(NamedTuple):
    """The road that a survey covers, and the period of its antenna."""

    first_m: float
    last_m: float
    length_m: float
    period_ns: float


def as_cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which `read_list` removes."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def _as_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def read_list(path: Path) -> list[Listed]:
    """The defects that have a chainage. The heading row may follow a title, and may use ; or tabs."""
    text = read_text(path)
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            headings = _headings(reader)
            if headings:
                rows = [(f"line {reader.line_num}", [cell.strip() for cell in row]) for row in reader]
                return _defects(rows, headings, path, decimal_comma=delimiter != ",")
        except csv.Error as error:
            raise BadFile(path, f"is not CSV ({error}). Save it again.", f"line {reader.line_num}") from None
    raise BadFile(path, f"has no heading row with the columns {', '.join(REQUIRED)}. Add one.")


def _headings(rows: Any) -> list[str] | None:
    for row in rows:
        headings = [re.sub(r"\W+", "_", cell.casefold()).strip("_") for cell in row]
        if set(REQUIRED) <= set(headings):
            return headings
    return None


def _defects(
    rows: list[tuple[str, list[str]]], headings: list[str], path: Path, *, decimal_comma: bool
) -> list[Listed]:
    if repeated := [name for name in (*REQUIRED, "time_ns", "source") if headings.count(name) > 1]:
        raise BadFile(path, f"has two columns called {repeated[0]}. Rename one.")
    numeric = [i for i, name in enumerate(headings) if name in ("start_m", "end_m", "time_ns", "confidence")]
    # Beside decimal points, a comma groups thousands, and `number` refuses it.
    decimal_comma &= not any("." in row[i] for _, row in rows for i in numeric if i < len(row))
    defects = []
    for place, row in rows:
        if any(row[len(headings) :]):
            raise BadFile(path, "has more cells than headings. Write numbers like 1234.5.", place)
        cells = dict.fromkeys(headings, "") | dict(zip(headings, row, strict=False))
        is_image = cells.get("left_px") and not cells["start_m"]
        if not any(row) or is_image:
            continue
        values = {
            name: number(cells[name].replace(",", ".") if decimal_comma else cells[name], path, place)
            for name in map(headings.__getitem__, numeric)
            if cells[name] or name in REQUIRED
        }
        start_m, end_m = sorted([values.pop("start_m"), values.pop("end_m")])
        if start_m == end_m and "left_px" not in cells:
            raise BadFile(path, f"starts and ends at {quoted(start_m)} m. Give the defect a length.", place)
        name = class_name(_as_text(cells["class"]), path, place)
        defects.append(Listed(name, start_m, end_m, source=_as_text(cells.get("source", "")), **values))
    return defects


def read_summary(folder: Path) -> tuple[dict[str, Stretch], dict[str, Any]]:
    """The surveys that `predict` read, by name, and what it says of the model."""
    summary = read_json(path := folder / SUMMARY_FILE)
    try:
        if summary["format_version"] > SUMMARY_VERSION:
            raise BadFile(path, "was written by a newer gpr-lightning. Upgrade to open it.")
        roads = [source for source in summary["sources"] if "imaging" in source]
        stretches = {
            road["name"]: Stretch._make(
                [*road["chainage_m"], road["length_m"], Imaging(**road["imaging"]).period_ns]
            )
            for road in roads
        }
        about = {key: summary[key] for key in ("threshold", "trained_on")}
        about |= {"simulated": any(road["simulated"] for road in roads), "classes": list(summary["defects"])}
    except (KeyError, TypeError, ValueError):
        raise BadFile(path, "was not written by `predict`. Give the folder that was its --out.") from None
    if not stretches:
        raise BadFile(path, "lists no raw survey. For images, give the model and their labelled folder.")
    return stretches, about


def with_model_names(
    known: list[Listed], class_names: list[str], rename: dict[str, str], path: Path
) -> list[Listed]:
    """Classes are matched by name, whatever its case."""
    model_names = {name_key(name): name for name in class_names}
    renamed = {name_key(old): name_key(new) for old, new in rename.items()}
    keys = [renamed.get(key := name_key(defect.name), key) for defect in known]
    if strange := sorted({d.name for d, key in zip(known, keys, strict=True) if key not in model_names}):
        fault = f"uses the classes {strange}, but the model knows only {class_names}. "
        raise BadFile(path, fault + "If they mean the same, match them with --rename OLD=MODEL_NAME.")
    return [defect._replace(name=model_names[key]) for defect, key in zip(known, keys, strict=True)]
