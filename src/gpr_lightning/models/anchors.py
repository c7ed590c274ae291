"""Anchor sizes: YOLOv5's defaults, and a fit to a dataset's boxes. Sizes are (width, height) in pixels."""

import numpy as np
from scipy.cluster.vq import kmeans

from gpr_lightning.settings.model import ModelSettings

Anchors = tuple[tuple[float, float], ...]

# An anchor can claim a box if neither side differs by this factor.
MAX_RATIO = 4.0
_MIN_SIDE = 2.0
_MAX_FITTED_BOXES = 2000

# fmt: off
DEFAULT_ANCHORS: dict[int, Anchors] = {
    3: ((10, 13), (16, 30), (33, 23), (30, 61), (62, 45), (59, 119), (116, 90), (156, 198), (373, 326)),
    4: ((19, 27), (44, 40), (38, 94), (96, 68), (86, 152), (180, 137),
        (140, 301), (303, 264), (238, 542), (436, 615), (739, 380), (925, 792)),
}
YOLOV7_ANCHORS: Anchors = (
    (12, 16), (19, 36), (40, 28), (36, 75), (76, 55), (72, 146), (142, 110), (192, 243), (459, 401),
)
# fmt: on


def default_anchors(model: ModelSettings) -> Anchors:
    """The published anchors of a network with YOLOv5's head."""
    return YOLOV7_ANCHORS if model.title == "yolov7" else DEFAULT_ANCHORS[len(model.strides)]


def best_fit(sizes: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """For each of (n, 2) boxes, the worse side ratio with its best anchor: 1 is a perfect fit."""
    ratios = sizes[:, None] / anchors
    fits = np.minimum(ratios, 1 / ratios)
    return np.minimum(fits[..., 0], fits[..., 1]).max(axis=1)


def fit_anchors(sizes: np.ndarray, count: int) -> Anchors:
    """Anchors by k-means and random refinement, smallest first. The same boxes give the same anchors."""
    random = np.random.default_rng(0)
    sizes = sizes.clip(min=_MIN_SIDE)
    # Drawing with a little jitter bounds the time, and lets k-means work on a handful of equal boxes.
    sizes = random.choice(sizes, _MAX_FITTED_BOXES) * random.uniform(0.95, 1.05, (_MAX_FITTED_BOXES, 2))
    spread = sizes.std(axis=0)
    centres, _ = kmeans(sizes / spread, sizes[:count] / spread)
    anchors = np.resize(centres, (count, 2)) * spread  # k-means drops a centre that ends up empty

    def fitness(candidate: np.ndarray) -> float:
        fits = best_fit(sizes, candidate)
        return float(np.mean(fits * (fits > 1 / MAX_RATIO)))

    best = fitness(anchors)
    for _ in range(1000):
        change = (
            0.1
            * random.random()
            * random.standard_normal(anchors.shape)
            * (random.random(anchors.shape) < 0.9)
        )
        candidate = (anchors * (1 + change).clip(0.3, 3)).clip(min=_MIN_SIDE)
        if (score := fitness(candidate)) > best:
            anchors, best = candidate, score
    by_area = anchors[anchors.prod(axis=1).argsort()]
    return tuple((round(width, 2), round(height, 2)) for width, height in by_area.tolist())


def fit_pyramid(sizes: np.ndarray, strides: tuple[int, ...], counts: tuple[int, ...]) -> Anchors:
    """Shapes that double from level to level, for detectors that match anchors to boxes by IoU.

    A thin box overlaps an anchor well only where cells are closer than it is high. So each box is fitted on
    the coarsest level where its short side still spans two cells.
    """
    steps = np.log2(sizes.min(axis=1).clip(min=_MIN_SIDE) / (2 * strides[0]))
    at_finest = sizes / 2 ** np.floor(steps).clip(0, len(strides) - 1)[:, None]
    shapes = {count: fit_anchors(at_finest, count) for count in set(counts)}
    return tuple(
        (width * stride / strides[0], height * stride / strides[0])
        for stride, count in zip(strides, counts, strict=True)
        for width, height in shapes[count]
    )


def anchors_for(model: ModelSettings, sizes: np.ndarray, *, keep_defaults: bool) -> Anchors:
    """Whatever anchors `model` takes, for boxes of `sizes`. `keep_defaults` applies YOLOv5's own rule."""
    counts = model.anchors_per_level
    if not counts:
        return ()
    if model.head == "library":
        return fit_pyramid(sizes, model.strides, counts)
    return (
        automatic_anchors(sizes, default_anchors(model)) if keep_defaults else fit_anchors(sizes, sum(counts))
    )


def automatic_anchors(sizes: np.ndarray, defaults: Anchors) -> Anchors:
    """YOLOv5's rule: keep the defaults if they claim over 98% of the boxes, or no fewer than a fit does."""
    jittered = sizes * np.random.default_rng(0).uniform(0.9, 1.1, (len(sizes), 1))

    def claimed(anchors: Anchors) -> float:
        return float(np.mean(best_fit(jittered, np.array(anchors)) > 1 / MAX_RATIO))

    if claimed(defaults) > 0.98:
        return defaults
    return max(defaults, fit_anchors(sizes, len(defaults)), key=claimed)
