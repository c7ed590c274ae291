"""Finds the scans that are copies of each other, and those that are repeated passes over the same ground."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.images import read_image
from gpr_lightning.data.related.candidates import LandmarkIndex
from gpr_lightning.data.related.landmarks import reduced
from gpr_lightning.data.related.overlap import Comparison, align, compare, compare_frames

Pair = tuple[int, int]

# The closest repeated passes in the P-GPR set wander by 0.1.
MAX_COPY_WANDER = 0.08
MIN_COPY_TEXTURE = 0.65
MIN_REPEAT_TEXTURE = 0.75
# Less texture is enough where many landmarks agree, which two lone hyperbolas do not achieve.
MIN_SUPPORTED_TEXTURE = 0.5
STRONG_SUPPORT = 7
MAX_PASSES = 3
SCANS_IN_MEMORY = 64


class Related(NamedTuple):
    """Pairs of positions in the list of scans."""

    copies: list[Pair]
    repeats: list[Pair]


def search(scans: Sequence[Scan], index: LandmarkIndex, known: Iterable[Pair]) -> Related:
    """Enough pairs to connect related scans, given the `known` ones."""
    groups = DisjointSet(range(len(scans)))
    for pair in known:
        groups.merge(*pair)

    @lru_cache(SCANS_IN_MEMORY)
    def reduced_scan(position: int) -> np.ndarray:
        return reduced(read_image(scans[position].path))

    compared: set[Pair] = set()

    def comparisons(rng: np.random.Generator) -> Iterator[tuple[Pair, Comparison | None, int]]:
        """Each likely pair that is not yet connected, with the number of landmarks that agree."""
        group_of = np.array([groups[position] for position in range(len(scans))])
        for pair, *points in index.point_matches(group_of, rng):
            if pair not in compared and not groups.connected(*pair) and (alignment := align(*points)):
                compared.add(pair)
                first, second = map(reduced_scan, pair)
                yield pair, compare(first, second, alignment.transform), alignment.support
        for pair, mirrored in index.outline_matches(group_of, rng):
            if not groups.connected(*pair):
                first, second = map(reduced_scan, pair)
                yield pair, compare_frames(first, second, mirrored), 0

    related = Related([], [])
    # A scan's closest copy hides the others, so the search is repeated while it finds any.
    for seed in range(MAX_PASSES):
        groups_before = groups.n_subsets
        for pair, found, support in comparisons(np.random.default_rng(seed)):
            if found is None:
                continue
            if found.texture >= MIN_COPY_TEXTURE and found.wander <= MAX_COPY_WANDER:
                related.copies.append(pair)
                groups.merge(*pair)
            elif found.texture >= (
                MIN_SUPPORTED_TEXTURE if support >= STRONG_SUPPORT else MIN_REPEAT_TEXTURE
            ):
                related.repeats.append(pair)
        if groups.n_subsets == groups_before:
            break
    return related
