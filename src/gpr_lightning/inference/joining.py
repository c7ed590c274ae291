"""The pieces of one long, flat defect, joined.

A network sees little difference between a long echo and a part of it, so it may box several parts within
one tile. Along a road, flat boxes of one class that touch at one depth are one repair.
"""

import numpy as np

from gpr_lightning.inference.detections import Detections

# Width over height. A hyperbola's box is never this flat, so a row of pipes stays a row.
FLAT = 4.0
# A piece lengthens a defect only with this share of its confidence.
JOIN_SCORE_RATIO = 0.4
# With this share, it still carries a defect over to a confident piece on its far side. The middle of a long
# echo, with neither end in its tile, can score this low.
BRIDGE_SCORE_RATIO = 0.05
# The gap that is bridged, and the rows that must be shared, both as shares of the lower box's height.
GAP, LEVEL = 1.0, 0.6
# A weaker box with this share of its length inside a defect says nothing new.
INSIDE = 0.5
# Nor does one that covers this share of the defect and is at most so many times as long.
COVERING, COVERING_LENGTH = 0.8, 3.0


def join_pieces(found: Detections) -> Detections:
    """Best first. Each defect grows from its best piece, whose score it keeps.

    Boxes under `BRIDGE_SCORE_RATIO` of a defect's score do not shape it, so no threshold changes it.
    """
    found = found[np.argsort(found.boxes[:, 0], kind="stable")]
    pieces, boxes = _Pieces(found), found.boxes.copy()
    seeds = []
    for seed in np.argsort(-found.scores, kind="stable").tolist():
        if pieces.free[seed]:
            seeds.append(seed)
            boxes[seed] = pieces.grow(seed)
    return found.with_boxes(boxes)[np.array(seeds, int)]


class _Pieces:
    """Boxes in order of their left edges. Each is `free` until a defect takes it."""

    def __init__(self, found: Detections) -> None:
        self.found, self.free = found, np.ones(len(found), bool)
        self.left, self.top, self.right, self.bottom = found.boxes.T.copy()
        self.width, self.height = self.right - self.left, self.bottom - self.top
        self.flat = self.width >= FLAT * self.height
        self.reach = np.maximum.accumulate(self.right)

    def grow(self, seed: int) -> list[float]:
        """Take every piece of the defect that starts from `seed`, and return its box."""
        self.free[seed] = False
        members, touched = [seed], []
        strong, bridging = (
            ratio * self.found.scores[seed] for ratio in (JOIN_SCORE_RATIO, BRIDGE_SCORE_RATIO)
        )
        for member in members:
            touched.append(near := self._touching(member))
            if not self.flat[member]:
                continue
            self._take(members, self._lengthening(members, near, strong))
            # A bridge leads on to confident pieces, and only they give the defect its ends.
            for bridge in self._lengthening(members, near, bridging):
                self._take(members, self._lengthening(members, self._touching(bridge), strong))
        start, end = self.left[members].min(), self.right[members].max()
        near = np.concatenate(touched)
        shared = np.minimum(self.right[near], end) - np.maximum(self.left[near], start)
        covers = (shared >= COVERING * (end - start)) & (self.width[near] <= COVERING_LENGTH * (end - start))
        self.free[near[covers | (shared >= INSIDE * self.width[near])]] = False
        return [start, self.top[members].min(), end, self.bottom[members].max()]

    def _take(self, members: list[int], pieces: list[int]) -> None:
        self.free[pieces] = False
        members += pieces

    def _lengthening(self, members: list[int], near: np.ndarray, score: float) -> list[int]:
        """Those of `near` that are flat, have at least `score` and reach beyond all `members`."""
        start, end = self.left[members].min(), self.right[members].max()
        # A piece that ends where the defect already does is only a second guess at that end.
        beyond = np.maximum(start - self.left[near], self.right[near] - end) > 2 * self.height[near]
        return near[beyond & self.flat[near] & (self.found.scores[near] >= score)].tolist()

    def _touching(self, box: int) -> np.ndarray:
        """The free boxes of its class and depth that overlap it, or nearly."""
        gap = GAP * self.height[box]
        start, end = self.left[box] - gap, self.right[box] + gap
        near = np.arange(self.reach.searchsorted(start), self.left.searchsorted(end))
        rows = np.minimum(self.bottom[near], self.bottom[box]) - np.maximum(self.top[near], self.top[box])
        level = rows >= LEVEL * np.minimum(self.height[near], self.height[box])
        alike = self.found.labels[near] == self.found.labels[box]
        return near[self.free[near] & alike & level & (self.right[near] >= start)]
