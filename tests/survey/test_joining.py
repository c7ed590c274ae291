import numpy as np
import pytest

from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.joining import BRIDGE_SCORE_RATIO, join_pieces


def detections(rows):
    """Rows of left, right, top, score and class, 20 pixels high."""
    left, right, top, scores, labels = np.array(rows, float).reshape(-1, 5).T
    return Detections(np.c_[left, top, right, top + 20], scores, labels.astype(int))


@pytest.mark.parametrize(
    ("rows", "spans"),
    [
        ([], []),
        ([(0, 200, 50, 0.5, 0), (150, 450, 53, 0.4, 0), (455, 650, 56, 0.6, 0)], [[0, 650]]),
        ([(0, 600, 50, 0.9, 0), (200, 230, 50, 0.1, 0)], [[0, 600]]),
        # A second, longer guess at a short defect goes; a long defect around a short box stays.
        ([(0, 30, 50, 0.84, 0), (2, 64, 50, 0.76, 0)], [[0, 30]]),
        ([(0, 30, 50, 0.84, 0), (2, 600, 50, 0.76, 0)], [[0, 30], [2, 600]]),
        # A weak middle joins two confident ends, but a weak end lengthens nothing.
        ([(0, 200, 50, 0.75, 0), (150, 450, 50, 0.25, 0), (420, 650, 50, 0.85, 0)], [[0, 650]]),
        ([(4, 165, 50, 0.84, 0), (18, 468, 49, 0.09, 0), (328, 522, 50, 0.85, 0)], [[4, 522]]),
        ([(4, 165, 50, 0.84, 0), (18, 468, 49, 0.02, 0), (328, 522, 50, 0.85, 0)], [[328, 522], [4, 165]]),
        ([(0, 500, 50, 0.72, 0), (390, 650, 50, 0.28, 0), (540, 645, 50, 0.47, 0)], [[0, 645]]),
        ([(0, 240, 50, 0.7, 0), (257, 440, 50, 0.6, 0)], [[0, 440]]),
        ([(0, 200, 50, 0.85, 0), (150, 450, 50, 0.25, 0)], [[0, 200], [150, 450]]),
        # Another class, another interface, a gap of sound road, a far weaker box, and a row of hyperbolas.
        ([(0, 200, 50, 0.6, 0), (150, 450, 50, 0.5, 1)], [[0, 200], [150, 450]]),
        ([(0, 200, 50, 0.6, 0), (150, 450, 70, 0.5, 0)], [[0, 200], [150, 450]]),
        ([(0, 200, 50, 0.6, 0), (230, 450, 50, 0.5, 0)], [[0, 200], [230, 450]]),
        ([(0, 200, 50, 0.9, 0), (150, 450, 50, 0.1, 0)], [[0, 200], [150, 450]]),
        ([(0, 60, 50, 0.9, 0), (50, 110, 50, 0.8, 0)], [[0, 60], [50, 110]]),
    ],
)
def test_only_pieces_of_one_flat_echo_are_joined(rows, spans):
    assert join_pieces(detections(rows)).boxes[:, ::2].tolist() == spans


def test_a_defect_is_the_same_at_any_threshold():
    rng = np.random.default_rng(0)
    left = rng.uniform(0, 30_000, 600)
    found = detections(
        np.c_[left, left + rng.uniform(20, 300, 600), rng.uniform(0, 40, 600), rng.random(600), left < 9000]
    )
    everything, confident = join_pieces(found), join_pieces(found[found.scores >= BRIDGE_SCORE_RATIO * 0.7])
    assert len(everything) < 450
    np.testing.assert_array_equal(
        everything[everything.scores >= 0.7].boxes, confident[confident.scores >= 0.7].boxes
    )
