"""Cuts the scans of a survey into contiguous blocks, so that no split borders on another."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from gpr_lightning.data.dataset import Scan

# Guards would take too much of a survey with fewer images for each cut, so it goes to one split whole.
IMAGES_PER_CUT = 10


def units(scans: Sequence[Scan], shares: Sequence[float]) -> list[list[Scan]]:
    """The sets of scans that go to a split together: sites, and blocks of surveys. Guards are in none."""
    surveys = defaultdict(list)
    links: list[tuple[Scan, Hashable]] = []
    for scan in scans:
        if scan.stretch:
            surveys[scan.stretch.survey_id].append(scan)
        else:
            links.append((scan, ("site", scan.site)))
    elsewhere = {scan.site for scan, _ in links}
    for survey, members in surveys.items():
        is_cut = len(members) >= IMAGES_PER_CUT * (len(shares) - 1) or len(members) * len(shares) > len(scans)
        for number, block in enumerate(_blocks(members, shares) if is_cut else [members]):
            links += [(scan, (survey, number)) for scan in block]
            # Two stretches of a road can look like repeats, and one such link would undo the blocks.
            links += [
                (scan, ("site", scan.site) if scan.site in elsewhere else ("group", scan.group))
                for scan in block
            ]
    joined = DisjointSet(item for link in links for item in link)
    for link in links:
        joined.merge(*link)
    by_root = defaultdict(list)
    for scan in scans:
        if scan in joined:
            by_root[joined[scan]].append(scan)
    return list(by_root.values())


def _blocks(scans: Sequence[Scan], shares: Sequence[float]) -> list[list[Scan]]:
    """A block for each share of the boxes and images, cut from the far end, an image's length apart."""
    left = sorted(scans, key=lambda scan: _span_m(scan)[::-1])
    guard_m = 0.99 * float(np.median([end - start for start, end in map(_span_m, left)]))
    boxes = max(1, sum(len(scan.boxes) for scan in left))
    blocks = []
    for count in range(len(shares), 1, -1):
        if len(left) < 3:
            break
        weights = np.array([len(scan.boxes) / boxes + 1 / len(scans) for scan in reversed(left)])
        usable = weights.sum() * max(0, 1 - (count - 1) / len(left))
        size = 1 + int(np.abs(weights.cumsum() - usable * shares[count - 1] / sum(shares[:count])).argmin())
        # Where defects are rare, a block goes on to the first of them.
        size = max(size, next((i + 1 for i, scan in enumerate(reversed(left)) if len(scan.boxes)), 1))
        block = left[-size:]
        start_m = min(_span_m(scan)[0] for scan in block)
        before = [scan for scan in left[:-size] if _span_m(scan)[1] <= start_m - guard_m]
        if not before:
            break
        blocks.append(block)
        left = before
    return [*blocks, left]


def _span_m(scan: Scan) -> tuple[float, float]:
    assert scan.stretch
    return scan.stretch.start_m, scan.stretch.end_m
