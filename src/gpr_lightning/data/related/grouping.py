"""Groups of scans that show the same ground: by their pixels, by their names, or on the user's word."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gpr_lightning.data.collection import Collection
from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.problems import Problems
from gpr_lightning.data.related.candidates import LandmarkIndex
from gpr_lightning.data.related.copy_search import Pair, search
from gpr_lightning.data.related.group_table import read_group_table
from gpr_lightning.data.related.sibling_names import sibling_keys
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
        table = read_group_table(settings.groups.expanduser(), collection.inventory, problems)
        pairs += _sharing([table.get(scan.path) for scan in scans])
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
