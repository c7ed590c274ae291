"""Finds the scans that are copies of each other, and those that are repeated passes over the same ground."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from gpr_lightning.data.candidates import LandmarkIndex
from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.images import read_image
from gpr_lightning.data.landmarks import reduced
from gpr_lightning.data.overlap import align, compare

Pair = tuple[int, int]

# Copies stay under 0.075 and the closest repeated passes in the P-GPR set are above 0.1.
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

    related, compared = Related([], []), set()
    # A scan's closest copy hides the others, so the search is repeated while it finds any.
    for seed in range(MAX_PASSES):
        groups_before = groups.n_subsets
        for candidate in index.candidates(np.array([groups[i] for i in range(len(scans))]), seed):
            pair = candidate.first, candidate.second
            if pair in compared or groups.connected(*pair):
                continue
            alignment = align(candidate.first_points, candidate.second_points)
            if alignment is None:
                continue
            compared.add(pair)
            found = compare(reduced_scan(pair[0]), reduced_scan(pair[1]), alignment)
            if found is None:
                continue
            supported = alignment.support >= STRONG_SUPPORT
            if found.texture >= MIN_COPY_TEXTURE and found.wander <= MAX_COPY_WANDER:
                related.copies.append(pair)
                groups.merge(*pair)
            elif found.texture >= (MIN_SUPPORTED_TEXTURE if supported else MIN_REPEAT_TEXTURE):
                related.repeats.append(pair)
        if groups.n_subsets == groups_before:
            break
    return related
