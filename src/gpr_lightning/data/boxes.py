"""An image with its boxes, and the geometry that training and prediction share."""

from typing import NamedTuple

import cv2
import numpy as np

LETTERBOX_GREY = 114


class Sample(NamedTuple):
    image: np.ndarray  # (height, width) uint8
    boxes: np.ndarray  # (n, 4): left, top, right, bottom in pixels
    labels: np.ndarray  # (n,)


def resize(image: np.ndarray, across: float, down: float) -> tuple[np.ndarray, np.ndarray]:
    """The scaled image, and the exact (4,) factors by which its boxes scale."""
    height, width = image.shape
    new_width, new_height = max(1, round(width * across)), max(1, round(height * down))
    shrinks = new_width <= width and new_height <= height
    # Averaging, where plain interpolation would alias the wavelet's thin bands.
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    resized = cv2.resize(image, (new_width, new_height), interpolation=method)
    return resized, np.array([new_width / width, new_height / height] * 2, np.float32)


def paste(canvas: np.ndarray, image: np.ndarray, left: int, top: int) -> None:
    """Copy what falls on `canvas` when the image's corner is put at `left`, `top`, which may be negative."""
    target = canvas[max(top, 0) : max(top + image.shape[0], 0), max(left, 0) : max(left + image.shape[1], 0)]
    target[:] = image[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]


def shift_boxes(boxes: np.ndarray, across: float, down: float) -> np.ndarray:
    return boxes + np.array([across, down] * 2, np.float32)


def clip_boxes(boxes: np.ndarray, width: float, height: float) -> np.ndarray:
    return boxes.clip(0, np.array([width, height] * 2, np.float32))


def box_sizes(boxes: np.ndarray) -> np.ndarray:
    """(n, 2) widths and heights."""
    return boxes[:, 2:] - boxes[:, :2]


def pairwise_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, m) intersection over union of (n, 4) and (m, 4) boxes; 0 where both are empty."""
    sides = [
        (
            np.minimum.outer(first[:, end], second[:, end])
            - np.maximum.outer(first[:, start], second[:, start])
        ).clip(0)
        for start, end in ((0, 2), (1, 3))
    ]
    shared = sides[0] * sides[1]
    union = np.add.outer(box_sizes(first).prod(axis=1), box_sizes(second).prod(axis=1)) - shared
    return shared / np.maximum(union, 1e-9)


def flip(sample: Sample) -> Sample:
    """Reverse the direction of travel. A vertical flip would reverse time, so there is none."""
    return Sample(cv2.flip(sample.image, 1), flip_boxes(sample.boxes, sample.image.shape[1]), sample.labels)


def flip_boxes(boxes: np.ndarray, width: int) -> np.ndarray:
    flipped = boxes.copy()
    flipped[:, [0, 2]] = width - boxes[:, [2, 0]]
    return flipped


def change_grey_levels(image: np.ndarray, gain: float, offset: float = 0.0) -> np.ndarray:
    return cv2.LUT(image, (np.arange(256) * gain + offset).round().clip(0, 255).astype(np.uint8))
