"""Where along the road bodies go."""

from dataclasses import dataclass, field

import numpy as np

ATTEMPTS = 20


@dataclass
class Lane:
    """Hands out stretches of a road `length_m` long that lie at least `gap_m` apart.

    None comes within `margin_m` of an end.
    """

    length_m: float
    gap_m: float
    margin_m: float = 0.0
    taken: list[tuple[float, float]] = field(default_factory=list)

    def claim(self, rng: np.random.Generator, width_m: float) -> tuple[float, float] | None:
        """A free (start, end) in metres, or None if the lane is too crowded. An empty lane never is."""
        for _ in range(ATTEMPTS):
            start = rng.uniform(self.margin_m, self.length_m - self.margin_m - width_m)
            end = start + width_m
            if all(start > right + self.gap_m or end < left - self.gap_m for left, right in self.taken):
                self.taken.append((start, end))
                return start, end
        return None
