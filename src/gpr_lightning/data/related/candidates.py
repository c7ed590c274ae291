"""Pairs of scans that are worth comparing: those with many similar landmarks, or with a similar outline."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gpr_lightning.data.related.landmarks import PATCH_SCALES, SYMMETRIC_TERMS, TERMS, find_landmarks
from gpr_lightning.data.related.neighbours import nearest

MIN_LANDMARK_COSINE = 0.75
MIN_OUTLINE_COSINE = 0.95
MIN_MATCHES = 4
PARTNERS_PER_SCAN = 4


class PointMatch(NamedTuple):
    """Two scans by position, and (n, 2) points in each that look alike."""

    pair: tuple[int, int]
    first_points: np.ndarray
    second_points: np.ndarray


class OutlineMatch(NamedTuple):
    pair: tuple[int, int]
    mirrored: bool


class LandmarkIndex:
    """Its searches pair only scans in different `groups`, an array with one number a scan."""

    def __init__(self) -> None:
        # Growing in place avoids the second copy that joining arrays would need.
        self._points, self._descriptors, self._outlines = bytearray(), bytearray(), bytearray()
        self._counts: list[int] = []

    def add(self, pixels: np.ndarray) -> None:
        """Take in the next scan, (H, W) uint8."""
        landmarks = find_landmarks(pixels)
        self._points += landmarks.points.tobytes()
        self._descriptors += landmarks.descriptors.tobytes()
        self._outlines += landmarks.outline.tobytes()
        self._counts.append(len(landmarks.points))

    def point_matches(self, groups: np.ndarray, rng: np.random.Generator) -> Iterator[PointMatch]:
        """The pairs with most matches first, and only a few for each scan."""
        points = np.frombuffer(self._points, np.float32).reshape(-1, 2)
        descriptors = np.frombuffer(self._descriptors, np.int8).reshape(-1, TERMS)
        scan_of = np.repeat(np.arange(len(groups)), self._counts)
        owners = np.repeat(groups[scan_of].astype(np.int32), len(PATCH_SCALES))
        one, other = nearest(descriptors, owners, MIN_LANDMARK_COSINE, rng)
        first, second = _distinct(one // len(PATCH_SCALES), other // len(PATCH_SCALES), len(points))

        pair_of_match = scan_of[first] * len(groups) + scan_of[second]
        order = np.argsort(pair_of_match, kind="stable")
        pairs, starts, counts = np.unique(pair_of_match[order], return_index=True, return_counts=True)
        partners = np.zeros(len(groups), int)
        for position in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= MIN_MATCHES)]:
            a, b = divmod(int(pairs[position]), len(groups))
            if min(partners[a], partners[b]) < PARTNERS_PER_SCAN:
                partners[[a, b]] += 1
                matches = order[starts[position] : starts[position] + counts[position]]
                yield PointMatch((a, b), points[first[matches]], points[second[matches]])

    def outline_matches(self, groups: np.ndarray, rng: np.random.Generator) -> Iterator[OutlineMatch]:
        outlines = np.frombuffer(self._outlines, np.int8).reshape(-1, TERMS)
        first, second = _distinct(*nearest(outlines, groups, MIN_OUTLINE_COSINE, rng), len(groups))
        for a, b in zip(first.tolist(), second.tolist(), strict=True):
            odd = outlines[[a, b], SYMMETRIC_TERMS:].astype(int)
            yield OutlineMatch((a, b), mirrored=bool(odd[0] @ odd[1] < 0))


def _distinct(one: np.ndarray, other: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of numbers below `count` once, with the smaller first."""
    return np.divmod(np.unique(np.minimum(one, other) * count + np.maximum(one, other)), count)
