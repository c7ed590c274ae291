"""The vectorised losses against their definitions, written out object by object."""

import itertools
import math

import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torchvision.ops import complete_box_iou

from gpr_lightning.models.anchor_free_loss import anchor_free_loss
from gpr_lightning.models.anchor_loss import anchor_loss
from gpr_lightning.models.anchors import DEFAULT_ANCHORS, automatic_anchors, best_fit, fit_anchors
from gpr_lightning.models.grid import make_grid
from gpr_lightning.models.overlap import complete_iou, minimum_point_distance_iou
from gpr_lightning.models.targets import Targets

HEIGHT, WIDTH, STRIDES, CLASSES = 64, 128, (8, 16, 32), 2
GRID = make_grid(HEIGHT, WIDTH, STRIDES, torch.device("cpu"))
CELLS = [(s, x, y) for s in STRIDES for y in range(HEIGHT // s) for x in range(WIDTH // s)]
ANCHORS = torch.tensor(DEFAULT_ANCHORS[3], dtype=torch.float32).view(3, 3, 2)
PAD = [0.0, 0, 1, 1]
TARGETS = Targets(
    torch.tensor(
        [
            [[10.3, 8.1, 61.2, 30.5], [30.7, 12.2, 75.1, 41.3], [101.2, 43.1, 127.5, 63.8]],
            [[0.5, 1.2, 19.3, 18.4], [40.2, 30.3, 121.1, 36.4], PAD],
            [PAD, PAD, PAD],
        ]
    ),
    torch.tensor([[0, 1, 1], [1, 0, -1], [-1, -1, -1]]),
)
OBJECTS = [
    (image, box, int(label))
    for image, (boxes, labels) in enumerate(zip(*TARGETS, strict=True))
    for box, label in zip(boxes, labels, strict=True)
    if label >= 0
]


def ciou(first, second):
    return complete_box_iou(first[None], second[None])[0, 0]


def test_ciou_equals_torchvisions():
    corners = torch.rand(2, 50, 2, generator=torch.Generator().manual_seed(0)) * 50
    first, second = torch.cat([corners, corners + corners.flip(1) + 1], dim=-1)
    torch.testing.assert_close(complete_iou(first[:, None], second), complete_box_iou(first, second))


def test_mpdiou_charges_for_both_corners():
    box = torch.tensor([100.0, 100, 200, 200])
    overlap = 90 * 90 / (2 * 100 * 100 - 90 * 90)
    assert minimum_point_distance_iou(box + 10, box, 640, 640) == pytest.approx(overlap - 400 / (2 * 640**2))


def test_anchor_loss():
    raw = torch.randn(3, len(CELLS), 3, 5 + CLASSES, generator=torch.Generator().manual_seed(0))
    wanted = torch.zeros(raw.shape[:3])
    box_term = class_term = objectness_term = 0
    for stride, anchors, balance in zip(STRIDES, ANCHORS, (4, 1, 0.4), strict=True):
        box_errors, class_errors = [], []
        for (image, box, label), (slot, anchor) in itertools.product(OBJECTS, enumerate(anchors)):
            ratio = (box[2:] - box[:2]) / anchor
            if max(*ratio, *(1 / ratio)) >= 4:
                continue
            x, y = ((box[:2] + box[2:]) / 2 / stride).tolist()
            around = [(x, y), (x + (-1 if x % 1 < 0.5 else 1), y), (x, y + (-1 if y % 1 < 0.5 else 1))]
            for cell in {(stride, math.floor(column), math.floor(row)) for column, row in around} & set(
                CELLS
            ):
                index = image, CELLS.index(cell), slot
                centre = (2 * raw[index][:2].sigmoid() - 0.5 + torch.tensor(cell[1:])) * stride
                size = anchor * (2 * raw[index][2:4].sigmoid()) ** 2
                overlap = ciou(torch.cat([centre - size / 2, centre + size / 2]), box)
                wanted[index] = max(wanted[index], overlap)
                box_errors.append(1 - overlap)
                class_errors.append(cross_entropy(raw[index][5:], torch.eye(CLASSES)[label]))
        box_term += np.mean(box_errors)
        class_term += np.mean(class_errors)
        level = [cell[0] == stride for cell in CELLS]
        objectness_term += balance * cross_entropy(raw[:, level, :, 4], wanted[:, level]).item()

    terms = {name: value.item() for name, value in anchor_loss(raw, TARGETS, ANCHORS, GRID).items()}
    expected = {"box": 0.05 * box_term, "class": 0.0125 * class_term, "objectness": 0.02 * objectness_term}
    assert terms == pytest.approx(expected, rel=1e-4)


def test_anchor_free_loss():
    raw = torch.randn(3, len(CELLS), 64 + CLASSES, generator=torch.Generator().manual_seed(0))
    raw[..., :64] -= 0.5 * torch.arange(16).repeat(4)  # boxes of about the objects' size
    bins = raw[..., :64].view(3, -1, 4, 16).softmax(dim=-1)
    centres = torch.tensor([[(x + 0.5) * s, (y + 0.5) * s] * 2 for s, x, y in CELLS])
    outward = torch.tensor([[-s, -s, s, s] for s, _, _ in CELLS])
    boxes = centres + outward * (bins * torch.arange(16)).sum(dim=-1)

    claims = {}
    for number, (image, box, label) in enumerate(OBJECTS):
        reach = ((box[2:] - box[:2]) / 2).clamp(min=8)
        ranked = []
        for cell, centre in enumerate(centres[:, :2]):
            if ((centre - (box[:2] + box[2:]) / 2).abs() < reach).all():
                overlap = max(ciou(boxes[image, cell], box).item(), 0)
                ranked.append(
                    (raw[image, cell, 64 + label].sigmoid().item() ** 0.5 * overlap**6, overlap, cell)
                )
        for alignment, overlap, cell in sorted(ranked, reverse=True)[:10]:
            claims.setdefault((image, cell), []).append((overlap, alignment, number))
    assert any(len(rivals) > 1 for rivals in claims.values())

    wanted = torch.zeros(3, len(CELLS), CLASSES)
    box_term = side_term = 0
    winners = {slot: max(rivals) for slot, rivals in claims.items()}
    for (image, cell), (_, alignment, number) in winners.items():
        _, box, label = OBJECTS[number]
        best_overlap, best_alignment, _ = np.max(
            [won for won in winners.values() if won[2] == number], axis=0
        )
        quality = wanted[image, cell, label] = alignment * best_overlap / (best_alignment + 1e-9)
        box_term += quality * (1 - ciou(boxes[image, cell], box).item())
        for side, distance in enumerate(((box - centres[cell]) / outward[cell]).clamp(0, 14.99).tolist()):
            low, high = bins[image, cell, side, int(distance) : int(distance) + 2].log().tolist()
            side_term -= quality * ((1 - distance % 1) * low + distance % 1 * high) / 4

    total = wanted.sum().item()
    expected = {
        "box": 7.5 * box_term / total,
        "class": 0.5 * cross_entropy(raw[..., 64:], wanted, reduction="sum").item() / total,
        "distribution": 1.5 * side_term / total,
    }
    terms = {name: value.item() for name, value in anchor_free_loss(raw, TARGETS, GRID, mpdiou=False).items()}
    assert terms == pytest.approx(expected, rel=1e-3)


def test_a_batch_without_objects_trains_only_the_background():
    empty = Targets(TARGETS.boxes[2:], TARGETS.labels[2:])
    anchored = torch.randn(1, len(CELLS), 3, 5 + CLASSES, requires_grad=True)
    free = torch.randn(1, len(CELLS), 64 + CLASSES, requires_grad=True)
    sum(anchor_loss(anchored, empty, ANCHORS, GRID).values()).backward()
    sum(anchor_free_loss(free, empty, GRID, mpdiou=False).values()).backward()
    assert (anchored.grad[..., :4] == 0).all()
    assert (anchored.grad[..., 4] > 0).all()
    assert (free.grad[..., :64] == 0).all()
    assert (free.grad[..., 64:] > 0).all()


def test_thin_boxes_get_fitted_anchors_and_ordinary_ones_keep_the_defaults():
    random = np.random.default_rng(1)
    thin = np.stack(
        [np.exp(random.uniform(math.log(14), math.log(413), 500)), random.uniform(9, 16, 500)], axis=1
    )
    anchors = np.array(automatic_anchors(thin, DEFAULT_ANCHORS[4]))
    assert best_fit(thin, anchors).min() > 0.5
    assert (np.diff(anchors.prod(axis=1)) >= 0).all()
    assert automatic_anchors(random.uniform(30, 90, (500, 2)), DEFAULT_ANCHORS[3]) == DEFAULT_ANCHORS[3]


def test_anchors_can_be_fitted_to_a_single_box():
    np.testing.assert_allclose(fit_anchors(np.array([[40.0, 12.0]]), count=9), [[40, 12]] * 9, rtol=0.25)
