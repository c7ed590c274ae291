"""What a run has achieved so far, as plain values that are saved with its resume state."""

from dataclasses import dataclass, field
from typing import Any

from torch import Tensor


@dataclass
class Record:
    steps_done: int = 0
    train_seconds: float = 0.0
    # Rows with `samples` and any of the `train/…` and `val/…` values.
    history: list[dict[str, float]] = field(default_factory=list)
    best_scores: dict[str, Any] = field(default_factory=dict)
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    rounds_since_best: int = 0

    def is_new_best(self, scores: dict[str, Any]) -> bool:
        """A tie goes to the later weights, which have had more training."""
        return not self.best_scores or _fitness(scores) >= _fitness(self.best_scores)


def _fitness(scores: dict[str, Any]) -> float:
    return 0.1 * scores["map50"] + 0.9 * scores["map50_95"]
