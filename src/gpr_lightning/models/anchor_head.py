"""YOLOv5's head: three anchors in every cell."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gpr_lightning.models.grid import Grid, flatten_levels
from gpr_lightning.models.interface import Head

ANCHORS_PER_CELL = 3
OBJECTNESS = 4  # its index in a prediction, after the four box terms and before the classes


class AnchorHead(Head):
    """Maps to raw predictions of shape (batch, cells, 3, 5 + classes)."""

    anchors: Tensor  # (levels, 3, 2): width and height in pixels

    def __init__(
        self,
        widths: Sequence[int],
        strides: Sequence[int],
        classes: int,
        anchors: Sequence[tuple[float, float]],
    ) -> None:
        super().__init__()
        sizes = torch.tensor(anchors, dtype=torch.float32).view(len(widths), ANCHORS_PER_CELL, 2)
        self.register_buffer("anchors", sizes, persistent=False)
        self.predictors = nn.ModuleList()
        for width, stride in zip(widths, strides, strict=True):
            predictor = nn.Conv2d(width, ANCHORS_PER_CELL * (5 + classes), 1)
            assert predictor.bias is not None
            bias = predictor.bias.detach().view(ANCHORS_PER_CELL, -1)
            # Start from about eight objects in a 640 × 640 image.
            bias[:, OBJECTNESS] += math.log(8 / (640 / stride) ** 2)
            bias[:, OBJECTNESS + 1 :] += math.log(0.6 / (classes - 0.99999))
            self.predictors.append(predictor)

    def forward(self, maps: list[Tensor]) -> Tensor:
        raw = flatten_levels([predict(level) for predict, level in zip(self.predictors, maps, strict=True)])
        return raw.unflatten(-1, (ANCHORS_PER_CELL, -1))

    def decode(self, raw: Tensor, grid: Grid) -> tuple[Tensor, Tensor]:
        """Boxes (batch, candidates, 4) in pixels and their scores (batch, candidates, classes)."""
        boxes = anchor_boxes(raw, grid.centres[:, None], grid.strides[:, None], self.anchors[grid.levels])
        scores = raw[..., OBJECTNESS, None].sigmoid() * raw[..., OBJECTNESS + 1 :].sigmoid()
        return boxes.flatten(1, 2), scores.flatten(1, 2)


def anchor_boxes(raw: Tensor, cell_centres: Tensor, strides: Tensor, anchors: Tensor) -> Tensor:
    """Boxes centred within one cell of their cell's centre, and up to four times their anchor's size."""
    shift, stretch = (2 * raw[..., :OBJECTNESS].sigmoid()).chunk(2, dim=-1)
    centres = cell_centres + (shift - 1) * strides
    half_sizes = stretch.square() * anchors / 2
    return torch.cat([centres - half_sizes, centres + half_sizes], dim=-1)
