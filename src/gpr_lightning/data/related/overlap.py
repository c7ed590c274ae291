"""How two scans are related: align them, then compare what they have in common."""

from dataclasses import dataclass

import cv2
import numpy as np

from gpr_lightning.data.related.landmarks import detail_of, resized

# Lengths are in pixels of the reduced scans.
MIN_AGREEING_POINTS = 4
POINT_TOLERANCE = 3.0
MAX_ZOOM = 2.1
MAX_TILT = 0.4
# As a share of a square of the scan's height, or of the smaller scan if that is less.
MIN_OVERLAP = 0.3
MAX_COMPARED_WIDTH = 384
SLICE_WIDTH = 12
REFINEMENTS = 2


@dataclass(frozen=True)
class Alignment:
    """`transform` is (2, 3) and takes points of the first scan to the second. `support` landmarks agree."""

    transform: np.ndarray
    support: int


@dataclass(frozen=True)
class Comparison:
    """`texture` is the correlation of the overlap, with faint and strong parts weighed alike.

    `wander` is how far slices of the overlap sit sideways from where the alignment puts them. A survey wheel
    never rolls the same way twice, whereas a copy does not wander at all.
    """

    texture: float
    wander: float


def align(first_points: np.ndarray, second_points: np.ndarray) -> Alignment | None:
    """The shift, zoom, slight tilt and optional mirror that takes most (n, 2) points to their partners."""
    found = []
    for mirror in (1, -1):
        mirrored = first_points * np.array([mirror, 1], np.float32)
        transform, agree = cv2.estimateAffinePartial2D(
            mirrored, second_points, ransacReprojThreshold=POINT_TOLERANCE, maxIters=100
        )
        if transform is not None and agree.sum() >= MIN_AGREEING_POINTS and _is_plausible(transform):
            found.append(Alignment(transform * [mirror, 1, 1], int(agree.sum())))
    return max(found, key=lambda alignment: alignment.support, default=None)


def _is_plausible(transform: np.ndarray) -> bool:
    zooms, tilts = np.abs(np.diag(transform)), np.abs([transform[0, 1], transform[1, 0]])
    upright = transform[1, 1] > 0 and (tilts < MAX_TILT * zooms).all()
    return bool(upright and zooms.min() > 1 / MAX_ZOOM and zooms.max() < MAX_ZOOM)


def compare(first: np.ndarray, second: np.ndarray, transform: np.ndarray) -> Comparison | None:
    """Of two reduced scans. None if they overlap too little or cannot be brought into line."""
    enough = MIN_OVERLAP * min(len(first) ** 2, first.size, second.size)
    ends = np.array([[0, 0, 1], [second.shape[1], second.shape[0], 1]])
    columns = ends @ cv2.invertAffineTransform(transform)[0]
    left, right = np.clip(np.sort(columns), 0, first.shape[1]).astype(int)
    excess = max(0, (right - left - MAX_COMPARED_WIDTH) // 2)
    first = first[:, left + excess : right - excess]
    if first.size < enough or first.shape[1] < 2 * SLICE_WIDTH:
        return None
    transform = transform.copy()
    transform[:, 2] += transform[:, 0] * (left + excess)

    for _ in range(REFINEMENTS):
        correction = _correction(*_common_detail(first, second, transform)[:2])
        if correction is None:
            return None
        transform = transform @ np.vstack([correction, [0, 0, 1]])
    one, other, inside = _common_detail(first, second, transform)
    if not _is_plausible(transform) or inside.sum() < enough:
        return None
    even, even_other = _evened(one), _evened(other)
    return Comparison(_correlation(even, even_other), _wander(even, even_other))


def compare_frames(first: np.ndarray, second: np.ndarray, mirrored: bool) -> Comparison | None:
    """Of two reduced scans that may be one picture, stretched to two shapes."""
    height, width = map(min, first.shape, second.shape)
    transform = np.array([[-1.0, 0, width - 1], [0, 1, 0]]) if mirrored else np.eye(2, 3)
    return compare(resized(first, width, height), resized(second, width, height), transform)


def _common_detail(
    first: np.ndarray, second: np.ndarray, transform: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both scans' detail, and the mask of their overlap, in the first one's frame.

    Filtering after the warp treats a cropped or zoomed copy exactly like its original.
    """
    size = first.shape[1], first.shape[0]
    cubic, nearest = (kind | cv2.WARP_INVERSE_MAP for kind in (cv2.INTER_CUBIC, cv2.INTER_NEAREST))
    moved = cv2.warpAffine(second, transform, size, flags=cubic, borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(np.ones_like(second), transform, size, flags=nearest)
    inside = cv2.erode(inside, np.ones((5, 5), np.uint8), borderValue=0)
    return detail_of(first, inside), detail_of(moved, inside), inside


def _correction(first: np.ndarray, second: np.ndarray) -> np.ndarray | None:
    """The small (2, 3) affine map that raises the images' correlation most."""
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)
    identity, everywhere = np.eye(2, 3, dtype=np.float32), np.ones(second.shape, np.uint8)
    try:
        return cv2.findTransformECC(first, second, identity, cv2.MOTION_AFFINE, criteria, everywhere, 1)[1]
    except cv2.error:  # OpenCV's way of saying that the images are unrelated.
        return None


def _evened(detail: np.ndarray) -> np.ndarray:
    """With faint and strong parts at nearly one contrast."""
    power = detail * detail
    return detail / np.sqrt(np.abs(cv2.blur(power, (15, 9))) + 0.05 * power.mean() + 1e-6)


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second) / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-9))


def _wander(first: np.ndarray, second: np.ndarray) -> float:
    """The RMS sideways shift of slices, in so far as it is the same at all depths, which noise is not."""
    slope = np.gradient(first + second, axis=1) / 2
    rows = np.arange(0, len(first), SLICE_WIDTH)
    columns = np.arange(0, first.shape[1], SLICE_WIDTH)
    pull, stiffness = (
        np.add.reduceat(np.add.reduceat(product, rows, axis=0), columns, axis=1).astype(float)
        for product in (slope * (first - second), slope * slope)
    )

    def across_depths(tiles: np.ndarray) -> float:
        """The sum of the products of different tiles in one slice."""
        return float((tiles.sum(axis=0) ** 2).sum() - (tiles**2).sum())

    return float(np.sqrt(max(across_depths(pull), 0) / max(across_depths(stiffness), 1e-9)))
