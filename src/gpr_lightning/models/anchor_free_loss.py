"""YOLOv8's task-aligned assignment and loss, with shapes that ignore where objects lie."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from gpr_lightning.models.anchor_free_head import (
    DISTANCE_BINS,
    EVEN_BINS,
    Bins,
    expected_boxes,
    split_prediction,
)
from gpr_lightning.models.grid import Grid
from gpr_lightning.models.overlap import complete_iou, minimum_point_distance_iou
from gpr_lightning.models.targets import Targets, share_of_global

POSITIVES_PER_OBJECT = 10
# A thinner box could slip between the cell centres and never be learned.
MIN_CANDIDATE_SIDE = 16.0


class Assignment(NamedTuple):
    objects: Tensor  # (batch, cells): the object that each cell answers for
    quality: Tensor  # (batch, cells): its class target, which is 0 for background


@torch.no_grad()
def assign_aligned(
    boxes: Tensor, scores: Tensor, targets: Targets, grid: Grid, positives: int = POSITIVES_PER_OBJECT
) -> Assignment:
    """Give each object the cells whose `boxes` (batch, cells, 4) and `scores` already suit it best."""
    left, top, right, bottom = targets.boxes[..., None].unbind(2)
    x, y = grid.centres.unbind(-1)
    inside = (
        ((2 * x - (left + right)).abs() < (right - left).clamp(min=MIN_CANDIDATE_SIDE))
        & ((2 * y - (top + bottom)).abs() < (bottom - top).clamp(min=MIN_CANDIDATE_SIDE))
        & (targets.labels >= 0)[..., None]
    )
    # From here on, (batch, objects, cells).
    overlap = complete_iou(boxes[:, None], targets.boxes[:, :, None]).relu() * inside
    confidence = scores.mT.take_along_dim(targets.labels.clamp(min=0)[..., None], dim=1)
    alignment = confidence.sqrt() * overlap.square().pow(3)
    best_cells = alignment.topk(positives, dim=-1).indices
    claimed = torch.zeros_like(inside).scatter_(-1, best_cells, True) & inside

    objects = torch.where(claimed, overlap, -1).max(dim=1).indices
    positive = claimed & (objects[:, None] == torch.arange(claimed.shape[1], device=boxes.device)[:, None])
    alignment = alignment * positive
    scale = (overlap * positive).amax(dim=-1, keepdim=True) / (alignment.amax(dim=-1, keepdim=True) + 1e-9)
    return Assignment(objects, (alignment * scale).amax(dim=1))


def distribution_focal_loss(log_probabilities: Tensor, distances: Tensor) -> Tensor:
    """Cross-entropy of (..., 16) bins against the two on either side of each distance, in bins."""
    distances = distances.clamp(0, DISTANCE_BINS - 1.01)[..., None]
    lower = distances.long()
    below, above = log_probabilities.gather(-1, torch.cat([lower, lower + 1], dim=-1)).unbind(-1)
    return -below.lerp(above, (distances - lower)[..., 0])


def anchor_free_loss(
    raw: Tensor,
    targets: Targets,
    grid: Grid,
    *,
    mpdiou: bool,
    positives: int = POSITIVES_PER_OBJECT,
    bins: Bins = EVEN_BINS,
) -> dict[str, Tensor]:
    """The box, class and distribution terms with YOLOv8's gains, for `raw` (batch, cells, 64 + classes)."""
    side_logits, class_logits = split_prediction(raw)
    log_probabilities = side_logits.log_softmax(dim=-1)
    boxes = expected_boxes(log_probabilities.exp(), grid, bins)
    objects, quality = assign_aligned(boxes, class_logits.sigmoid(), targets, grid, positives)
    true_boxes = targets.boxes.take_along_dim(objects[..., None], dim=1)
    classes = torch.arange(class_logits.shape[-1], device=raw.device)
    wanted = (targets.labels.gather(1, objects)[..., None] == classes) * quality[..., None]

    if mpdiou:
        overlap = minimum_point_distance_iou(boxes, true_boxes, grid.height, grid.width)
    else:
        overlap = complete_iou(boxes, true_boxes)
    starts, ends = true_boxes.chunk(2, dim=-1)
    distances = torch.cat([grid.centres - starts, ends - grid.centres], dim=-1) / grid.strides
    sides = distribution_focal_loss(log_probabilities, bins.number(distances)).mean(dim=-1)

    total = share_of_global(quality.sum())
    return {
        "box": 7.5 * ((1 - overlap) * quality).sum() / total,
        "class": 0.5
        * functional.binary_cross_entropy_with_logits(class_logits, wanted, reduction="sum")
        / total,
        "distribution": 1.5 * (sides * quality).sum() / total,
    }
