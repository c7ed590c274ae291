"""The one path from an image to its boxes. Validation, testing and prediction all take it."""

import numpy as np
import torch
from torch import Tensor
from torchvision.ops import batched_nms

from gpr_lightning.data.boxes import box_sizes, clip_boxes
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.merging import merge_tiles
from gpr_lightning.inference.tiling import tile_image
from gpr_lightning.models.network import Network
from gpr_lightning.settings.framing import Framing

MIN_SCORE = 0.001
MAX_CANDIDATES_PER_TILE = 3000
MAX_DETECTIONS_PER_TILE = 300
TILES_PER_BATCH = 16


@torch.no_grad()
def detect(network: Network, framing: Framing, image: np.ndarray) -> Detections:
    """Every box scoring over 0.001 in a (height, width) uint8 image, best first, in the image's pixels.

    `network` is in evaluation mode. It runs in float32, so that a score does not depend on the hardware.
    """
    device = next(network.parameters()).device
    tiling = tile_image(image, framing, max(network.strides))
    windows = tiling.windows()
    tiles = []
    for start in range(0, len(windows), TILES_PER_BATCH):
        batch = windows[start : start + TILES_PER_BATCH]
        pixels = np.stack([tiling.canvas[top:bottom, left:right] for left, top, right, bottom in batch])
        with torch.autocast(device.type, enabled=False):
            boxes, scores = network.candidates(torch.from_numpy(pixels)[:, None].to(device))
        for window, tile_boxes, tile_scores in zip(batch, boxes.cpu(), scores.cpu(), strict=True):
            tiles.append(_tile_detections(tile_boxes, tile_scores, window, framing.nms_iou))

    merged = merge_tiles(tiles, windows, len(tiling.columns))
    unclipped = (merged.boxes - tiling.offset) / tiling.factors
    found = Detections(clip_boxes(unclipped, image.shape[1], image.shape[0]), merged.scores, merged.labels)
    # A box that lies mostly in the padding belongs to the padding.
    return _suppress(found[(box_sizes(found.boxes) > box_sizes(unclipped) / 2).all(axis=1)], framing.nms_iou)


def _tile_detections(boxes: Tensor, scores: Tensor, window: np.ndarray, nms_iou: float) -> Detections:
    """The surviving candidates of one tile, moved to its `window` on the canvas."""
    best_scores, flat = scores.flatten().topk(min(scores.numel(), MAX_CANDIDATES_PER_TILE))
    cells, labels = np.divmod(flat.numpy(), scores.shape[1])
    inside = clip_boxes(boxes.numpy()[cells], *(window[2:] - window[:2]))
    found = Detections(inside + np.tile(window[:2], 2).astype(np.float32), best_scores.numpy(), labels)
    usable = (found.scores > MIN_SCORE) & (box_sizes(inside) > 0).all(axis=1)
    return _suppress(found[usable], nms_iou)[:MAX_DETECTIONS_PER_TILE]


def _suppress(found: Detections, nms_iou: float) -> Detections:
    boxes, scores, labels = map(torch.from_numpy, (found.boxes, found.scores, found.labels))
    return found[batched_nms(boxes.double(), scores.double(), labels, nms_iou).numpy()]
