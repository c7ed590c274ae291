"""YOLOv5's assignment and loss, for all levels at once and with shapes that ignore where objects lie."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from gpr_lightning.models.anchor_head import ANCHORS_PER_CELL, OBJECTNESS, anchor_boxes
from gpr_lightning.models.anchors import MAX_RATIO
from gpr_lightning.models.grid import Grid
from gpr_lightning.models.overlap import complete_iou
from gpr_lightning.models.targets import Targets, share_of_global

OBJECTNESS_BALANCE = {3: (4.0, 1.0, 0.4), 4: (4.0, 1.0, 0.25, 0.06)}


class Candidates(NamedTuple):
    """Every slot that an object might claim. Its three cells are its own and the two nearest neighbours."""

    cells: Tensor  # (batch, objects, levels, 3 cells, 1): index into the grid
    positive: Tensor  # (batch, objects, levels, 3 cells, 3 anchors)


def assign_anchors(targets: Targets, anchors: Tensor, grid: Grid) -> Candidates:
    starts, ends = targets.boxes.chunk(2, dim=-1)
    ratios = (ends - starts)[:, :, None, None] / anchors
    fits = (ratios.maximum(1 / ratios).amax(dim=-1) < MAX_RATIO) & (targets.labels >= 0)[..., None, None]

    sizes = grid.level_sizes
    centres = (starts + ends)[:, :, None] / (2 * grid.level_strides[:, None])
    own = centres.long().minimum(sizes - 1)
    backward = (centres % 1 < 0.5) & (centres > 1)
    forward = ((sizes - centres) % 1 < 0.5) & (sizes - centres > 1)
    # A centre exactly on a border lies in the later cell, so its neighbour is the earlier one.
    step_x, step_y = torch.where(backward, -1, forward.long()).unbind(-1)

    columns, cell_counts = sizes[:, 0], sizes.prod(dim=1)
    own_index = cell_counts.cumsum(0) - cell_counts + own[..., 1] * columns + own[..., 0]
    cells = torch.stack([own_index, own_index + step_x, own_index + step_y * columns], dim=-1)
    exists = torch.stack([torch.ones_like(step_x), step_x, step_y], dim=-1) != 0
    return Candidates(cells[..., None], exists[..., None] & fits[:, :, :, None])


def anchor_loss(raw: Tensor, targets: Targets, anchors: Tensor, grid: Grid) -> dict[str, Tensor]:
    """The box, objectness and class terms with YOLOv5's gains, for `raw` (batch, cells, 3, 5 + classes)."""
    batch, classes, levels = len(raw), raw.shape[-1] - 5, len(anchors)
    cells, positive = assign_anchors(targets, anchors, grid)
    slots = (cells * ANCHORS_PER_CELL + torch.arange(ANCHORS_PER_CELL, device=raw.device)).flatten(1)
    raw = raw.flatten(1, 2)
    chosen = raw.take_along_dim(slots[..., None], dim=1).view(*positive.shape, -1)
    # Each level takes the mean over its own positives.
    weights = positive / share_of_global(positive.sum(dim=(0, 1, 3, 4)).float())[:, None, None]

    boxes = anchor_boxes(chosen, grid.centres[cells], grid.strides[cells], anchors[:, None])
    overlap = complete_iou(boxes, targets.boxes[:, :, None, None, None])
    box = ((1 - overlap) * weights).sum()

    logits = chosen[..., OBJECTNESS + 1 :]
    one_hot = targets.labels[:, :, None, None, None, None] == torch.arange(classes, device=raw.device)
    errors = functional.binary_cross_entropy_with_logits(
        logits, one_hot.float().expand_as(logits), reduction="none"
    )
    classification = (errors.mean(dim=-1) * weights).sum() * (classes > 1)

    logits = raw[..., OBJECTNESS]
    quality = (overlap.detach() * positive).flatten(1)
    wanted = torch.zeros_like(logits).scatter_reduce(1, slots, quality, "amax")
    errors = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    slot_counts = (grid.level_sizes.prod(dim=1) * ANCHORS_PER_CELL * batch).float()
    balance = torch.tensor(OBJECTNESS_BALANCE[levels]).to(raw.device, non_blocking=True)
    cell_errors = errors.view(batch, -1, ANCHORS_PER_CELL).sum(dim=(0, 2))
    objectness = (cell_errors * (balance / slot_counts)[grid.levels]).sum()

    return {
        "box": box * (0.05 * 3 / levels),
        "objectness": objectness * (grid.height * grid.width / 640**2 * 3 / levels),
        "class": classification * (0.5 * classes / 80 * 3 / levels),
    }
