"""The OEM's edge mask on the CPU. It needs no PyTorch, so an exported model can use it too."""

import cv2
import numpy as np

# In units of the unnormalised 3 × 3 Sobel gradient of 0–255 pixels.
LOW_THRESHOLD = 90
HIGH_THRESHOLD = 225
DILATION = 5


def edge_masks(pixels: np.ndarray) -> np.ndarray:
    """(batch, 1, height, width) uint8 pixels to float32 masks of 0 and 1 at half that size."""
    rows = np.maximum(pixels[:, 0, 0::2], pixels[:, 0, 1::2])
    return opencv_edges(np.maximum(rows[..., 0::2], rows[..., 1::2]))


def opencv_edges(halved: np.ndarray) -> np.ndarray:
    """Canny and dilation of (batch, height, width) uint8, as float32 (batch, 1, height, width)."""
    square = np.ones((DILATION, DILATION), np.uint8)
    masks = [
        cv2.dilate(cv2.Canny(image, LOW_THRESHOLD, HIGH_THRESHOLD, L2gradient=True), square)
        for image in halved
    ]
    return (np.stack(masks)[:, None] > 0).astype(np.float32)
