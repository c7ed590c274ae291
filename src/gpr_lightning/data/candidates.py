"""Pairs of scans with many similar landmarks, found in time that grows with the number of scans."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gpr_lightning.data.landmarks import DESCRIPTOR_LENGTH, PATCH_SCALES, SYMMETRIC_TERMS, find_landmarks

HASH_ROUNDS = 6
HASH_BITS = 24
BLOCK = 64
BLOCKS_AT_ONCE = 64
MIN_SIMILARITY = 0.75
MIN_MATCHES = 4
PARTNERS_PER_SCAN = 4


class Candidate(NamedTuple):
    """Two scans by position, and (n, 2) points in each that look alike."""

    first: int
    second: int
    first_points: np.ndarray
    second_points: np.ndarray


class LandmarkIndex:
    """Locality-sensitive hashing: sort by the signs of random projections, then compare only neighbours."""

    def __init__(self) -> None:
        # Growing in place avoids the second copy that joining arrays would need.
        self._point_bytes, self._descriptor_bytes = bytearray(), bytearray()
        self._counts: list[int] = []

    def add(self, pixels: np.ndarray) -> None:
        """Take in the next scan, (H, W) uint8."""
        landmarks = find_landmarks(pixels)
        self._point_bytes += landmarks.points.tobytes()
        self._descriptor_bytes += landmarks.descriptors.tobytes()
        self._counts.append(len(landmarks.points))

    @property
    def _points(self) -> np.ndarray:
        return np.frombuffer(self._point_bytes, np.float32).reshape(-1, 2)

    @property
    def _descriptors(self) -> np.ndarray:
        return np.frombuffer(self._descriptor_bytes, np.int8).reshape(-1, 2 * SYMMETRIC_TERMS)

    def candidates(self, groups: np.ndarray, seed: int) -> Iterator[Candidate]:
        """Likely copies in different `groups` (one number a scan), the likeliest first."""
        if not len(self._points):
            return
        scan_of = np.repeat(np.arange(len(groups)), self._counts)
        first, second = self._matches(groups[scan_of], np.random.default_rng(seed))
        pair_of_match = scan_of[first] * len(groups) + scan_of[second]
        order = np.argsort(pair_of_match, kind="stable")
        pairs, starts, counts = np.unique(pair_of_match[order], return_index=True, return_counts=True)
        partners = np.zeros(len(groups), int)
        for position in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= MIN_MATCHES)]:
            a, b = divmod(int(pairs[position]), len(groups))
            if min(partners[a], partners[b]) < PARTNERS_PER_SCAN:
                partners[[a, b]] += 1
                matches = order[starts[position] : starts[position] + counts[position]]
                yield Candidate(a, b, self._points[first[matches]], self._points[second[matches]])

    def _matches(self, groups: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each landmark with the most similar one found in another of `groups` (one number a landmark)."""
        owner = np.repeat(groups.astype(np.int32), len(PATCH_SCALES))
        best = np.full(len(owner), MIN_SIMILARITY * DESCRIPTOR_LENGTH**2, np.float32)
        partner = np.full(len(owner), -1, np.int32)
        for _ in range(HASH_ROUNDS):
            order = np.argsort(self._hashes(rng), kind="stable")
            order = np.pad(order, (0, -len(order) % BLOCK), mode="edge").reshape(-1, BLOCK)
            for start in range(0, len(order), BLOCKS_AT_ONCE):
                blocks = order[start : start + BLOCKS_AT_ONCE]
                similarity = self._similarity(blocks)
                owners = owner[blocks]
                similarity *= owners[:, :, None] != owners[:, None, :]
                nearest = similarity.argmax(axis=2)
                score = np.take_along_axis(similarity, nearest[..., None], axis=2)[..., 0]
                better = score > best[blocks]
                best[blocks[better]] = score[better]
                partner[blocks[better]] = np.take_along_axis(blocks, nearest, axis=1)[better]
        found = np.flatnonzero(partner >= 0)
        one, other = found // len(PATCH_SCALES), partner[found] // len(PATCH_SCALES)
        pairs = np.unique(np.minimum(one, other) * len(self._points) + np.maximum(one, other))
        return np.divmod(pairs, len(self._points))

    def _hashes(self, rng: np.random.Generator) -> np.ndarray:
        """From the symmetric terms alone, so that a mirrored echo has the same hash."""
        # Whole numbers make the products exact, so they do not depend on the machine's BLAS.
        planes = rng.integers(-100, 101, (SYMMETRIC_TERMS, HASH_BITS)).astype(np.float32)
        bit_values = 2 ** np.arange(HASH_BITS, dtype=np.float32)
        chunks = np.array_split(self._descriptors[:, :SYMMETRIC_TERMS], len(self._descriptors) // 8192 + 1)
        signs = ((chunk.astype(np.float32) @ planes > 0).astype(np.float32) for chunk in chunks)
        return np.concatenate([bits @ bit_values for bits in signs])

    def _similarity(self, blocks: np.ndarray) -> np.ndarray:
        """(blocks, BLOCK, BLOCK) dot products, as they are or mirrored, whichever is larger."""
        descriptors = self._descriptors[blocks].astype(np.float32)
        even, odd = descriptors[..., :SYMMETRIC_TERMS], descriptors[..., SYMMETRIC_TERMS:]
        similarity = np.abs(odd @ odd.transpose(0, 2, 1).copy())
        similarity += even @ even.transpose(0, 2, 1).copy()
        return similarity
