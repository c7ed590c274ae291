"""Small descriptions of a scan's strongest echoes, by which its copies can be found among many scans."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.fft import dct

# Lengths below are in pixels of a scan reduced to this height.
WORKING_HEIGHT = 112
BAND_LENGTH = 33
SHADING_DEPTH = 11
PEAK_WINDOW = (11, 9)
CELL_WIDTH = 32
LANDMARKS_PER_CELL = 8
MAX_CELLS = 512

PATCH_ROWS, PATCH_COLUMNS = 12, 8
ROW_STEP, COLUMN_STEP = 1.6, 3.5
# A crop is enlarged by the working height, and then matches at another patch scale or in a smaller copy.
PATCH_SCALES = (0.9, 1.1)
SMALLER_COPY = 2 / 3
DOWN_TERMS, ACROSS_TERMS = 8, 6
DESCRIPTOR_LENGTH = 127


def _cosine_basis() -> np.ndarray:
    """(samples, terms): first the terms that a mirror leaves alone, then those whose sign it changes."""
    down = dct(np.eye(PATCH_ROWS), norm="ortho", axis=0)[1 : DOWN_TERMS + 1]
    across = dct(np.eye(PATCH_COLUMNS), norm="ortho", axis=0)[:ACROSS_TERMS]
    # Quick changes across are weak, but are what tells one echo from the next.
    across *= 1 + 0.5 * np.arange(ACROSS_TERMS)[:, None]
    terms = np.einsum("dr,ac->rcad", down, np.concatenate([across[0::2], across[1::2]]))
    return terms.reshape(PATCH_ROWS * PATCH_COLUMNS, -1).astype(np.float32)


BASIS = _cosine_basis()
TERMS = DOWN_TERMS * ACROSS_TERMS
SYMMETRIC_TERMS = TERMS // 2


@dataclass(frozen=True, eq=False)
class Landmarks:
    """`points` is (n, 2) float32: x, y in the reduced scan. `descriptors` is (n, scales, terms) int8.

    `outline` is (terms,) int8 and describes the whole frame, whatever shape it was stretched to.
    """

    points: np.ndarray
    descriptors: np.ndarray
    outline: np.ndarray


def reduced(pixels: np.ndarray) -> np.ndarray:
    """(h, w) float32, no higher than the working height."""
    height, width = pixels.shape
    if height > WORKING_HEIGHT:
        pixels = resized(pixels, max(1, round(width * WORKING_HEIGHT / height)), WORKING_HEIGHT)
    return pixels[:, : MAX_CELLS * CELL_WIDTH].astype(np.float32)


def resized(scan: np.ndarray, width: int, height: int) -> np.ndarray:
    return cv2.resize(scan, (width, height), interpolation=cv2.INTER_AREA)


def detail_of(scan: np.ndarray, inside: np.ndarray | None = None) -> np.ndarray:
    """A reduced scan without noise and without the horizontal bands that unrelated scans share.

    Where the (h, w) mask `inside` is 0, pixels are ignored and the result is 0.
    """

    def mean(image: np.ndarray, window: tuple[int, int]) -> np.ndarray:
        if inside is None:
            return cv2.blur(image, window)
        return cv2.blur(image * inside, window) / np.maximum(cv2.blur(inside, window), 1e-3)

    detail = cv2.GaussianBlur(scan, (7, 3), 1.2, sigmaY=0.6)
    detail -= mean(detail, (BAND_LENGTH, 1))
    detail -= mean(detail, (1, SHADING_DEPTH))
    return detail if inside is None else detail * inside


def find_landmarks(pixels: np.ndarray) -> Landmarks:
    scan = reduced(pixels)
    thumbnail = resized(scan, PATCH_COLUMNS, PATCH_ROWS)
    outline = _described((thumbnail - thumbnail.mean(axis=1, keepdims=True)).ravel())
    height, width = (max(1, round(side * SMALLER_COPY)) for side in scan.shape)
    points, descriptors = _echoes(scan)
    small_points, small_descriptors = _echoes(resized(scan, width, height))
    enlarged = (small_points + 0.5) * np.array([scan.shape[1] / width, len(scan) / height], np.float32) - 0.5
    return Landmarks(
        np.concatenate([points, enlarged]), np.concatenate([descriptors, small_descriptors]), outline
    )


def _echoes(scan: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points and their descriptors, at the scan's own size."""
    detail = detail_of(scan)
    points = _peaks(detail)
    if not len(points):
        return points, np.zeros((0, len(PATCH_SCALES), TERMS), np.int8)
    down, across = np.indices((PATCH_ROWS, PATCH_COLUMNS), np.float32).reshape(2, -1)
    scales = np.array(PATCH_SCALES, np.float32)[:, None]
    xs = points[:, :1] + (scales * COLUMN_STEP * (across - across.mean())).ravel()
    ys = points[:, 1:] + (scales * ROW_STEP * (down - down.mean())).ravel()
    patches = cv2.remap(detail, xs, ys, cv2.INTER_LINEAR).reshape(len(points), len(PATCH_SCALES), -1)
    # The root keeps the peak, which every patch has, from drowning its surroundings.
    return points, _described(np.copysign(np.sqrt(np.abs(patches)), patches))


def _described(patches: np.ndarray) -> np.ndarray:
    """(..., samples) to (..., terms) int8, all of one length so that contrast does not matter."""
    terms = patches @ BASIS
    terms *= DESCRIPTOR_LENGTH / np.maximum(np.linalg.norm(terms, axis=-1, keepdims=True), 1e-3)
    return np.rint(terms).astype(np.int8)


def _peaks(detail: np.ndarray) -> np.ndarray:
    """The strongest extremes in each stretch of the scan, to a fraction of a pixel."""
    strength = np.abs(detail)
    is_peak = (strength == cv2.dilate(strength, np.ones(PEAK_WINDOW[::-1], np.uint8))) & (strength > 0.05)
    is_peak[:3] = is_peak[-3:] = is_peak[:, :4] = is_peak[:, -4:] = False
    ys, xs = np.divmod(np.flatnonzero(is_peak), detail.shape[1])
    order = np.lexsort((-strength[ys, xs], xs // CELL_WIDTH))
    cells = xs[order] // CELL_WIDTH
    kept = order[np.arange(len(cells)) - np.searchsorted(cells, cells) < LANDMARKS_PER_CELL]
    ys, xs = ys[kept], xs[kept]

    def vertex(before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return (after - before) / np.maximum(2 * (2 * strength[ys, xs] - before - after), 1e-6)

    across = xs + vertex(strength[ys, xs - 1], strength[ys, xs + 1])
    down = ys + vertex(strength[ys - 1, xs], strength[ys + 1, xs])
    return np.stack([across, down], axis=1).astype(np.float32)
