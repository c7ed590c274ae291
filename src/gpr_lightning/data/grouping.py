"""Groups of scans that show the same ground: by their pixels, by their names, or on the user's word."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gpr_lightning.data.candidates import LandmarkIndex
from gpr_lightning.data.collection import Collection
from gpr_lightning.data.copy_search import Pair, search
from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.formats.text import read_text
from gpr_lightning.data.problems import BadFile, Problems, quoted
from gpr_lightning.data.sibling_names import sibling_keys
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import DataSettings


def group_scans(
    collection: Collection, index: LandmarkIndex, settings: DataSettings, problems: Problems
) -> Collection:
    """The collection with each scan's `group` and `site` set. `index` holds their landmarks."""
    scans = collection.scans
    pairs = _sharing([scan.pixel_digest for scan in scans])
    pairs += _sharing(sibling_keys([scan.name for scan in scans]))
    if settings.group_pattern:
        pairs += _sharing(_pattern_keys(scans, settings.group_pattern))
    if settings.groups:
        pairs += _sharing(_table_keys(collection, settings.groups.expanduser(), problems))
    related = search(scans, index, pairs)
    groups = _components(pairs + related.copies, len(scans))
    sites = _components(pairs + related.copies + related.repeats, len(scans))
    grouped = [replace(scan, group=groups[i], site=sites[i]) for i, scan in enumerate(scans)]
    return replace(collection, scans=grouped)


def _components(pairs: Sequence[Pair], count: int) -> list[int]:
    first, second = np.array(pairs, int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(pairs), bool), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)[1].tolist()


def _sharing(keys: Sequence[Hashable | None]) -> list[Pair]:
    """Each position paired with the first that has the same key."""
    first: dict[Hashable, int] = {}
    return [
        (first.setdefault(key, position), position) for position, key in enumerate(keys) if key is not None
    ]


def _pattern_keys(scans: Sequence[Scan], pattern: str) -> list[Hashable | None]:
    matches = [re.search(pattern, scan.name) for scan in scans]
    if not any(matches):
        raise UserError(f"data.group_pattern {pattern!r} matches no image. Paths look like {scans[0].name}.")
    return [match and (match.groups() or match.group()) for match in matches]


def _table_keys(collection: Collection, table: Path, problems: Problems) -> list[Hashable | None]:
    text = read_text(table)
    # The header is known, so it shows which separator the spreadsheet used.
    header = re.search(r'^\W*?(?:image"? *([,;\t]) *"?group)\b', text, re.IGNORECASE | re.MULTILINE)
    if not header:
        raise BadFile(table, "has no header. Start it with the line `image,group`.")
    skipped = len(text[: header.end()].splitlines())
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=header[1], skipinitialspace=True)
    groups: dict[Path, set[str]] = defaultdict(set)
    try:
        for row in rows:
            name, group = (cell.strip() for cell in [*row, "", ""][:2])
            if rows.line_num <= skipped or not (name or group):
                continue
            with problems.collecting():
                image = collection.inventory.find(name, table)
                if image is None or not group:
                    fault = f"{quoted(name)} {'has no group' if image else 'is not in the dataset'}."
                    raise BadFile(table, f"{fault} Correct or remove the row.", f"line {rows.line_num}")
                groups[image].add(group.casefold())
                if len(groups[image]) > 1:
                    raise BadFile(table, f"{quoted(name)} has two groups. Keep one.", f"line {rows.line_num}")
    except csv.Error as error:
        raise BadFile(table, f"is not valid CSV ({error}). Save it again.", f"line {rows.line_num}") from None
    return [min(groups[scan.path], default=None) for scan in collection.scans]
