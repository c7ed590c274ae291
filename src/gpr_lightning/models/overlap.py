"""Overlap measures of paired boxes. Boxes are (..., 4): left, top, right, bottom. They broadcast."""

import math

import torch
from torch import Tensor

_EPSILON = 1e-7


def iou(first: Tensor, second: Tensor) -> Tensor:
    a_left, a_top, a_right, a_bottom = first.unbind(-1)
    b_left, b_top, b_right, b_bottom = second.unbind(-1)
    shared_width = (a_right.minimum(b_right) - a_left.maximum(b_left)).relu()
    shared_height = (a_bottom.minimum(b_bottom) - a_top.maximum(b_top)).relu()
    shared = shared_width * shared_height
    areas = (a_right - a_left) * (a_bottom - a_top) + (b_right - b_left) * (b_bottom - b_top)
    return shared / (areas - shared + _EPSILON)


def complete_iou(first: Tensor, second: Tensor) -> Tensor:
    """CIoU: IoU less penalties for the distance between centres and for unlike aspect ratios."""
    a_left, a_top, a_right, a_bottom = first.unbind(-1)
    b_left, b_top, b_right, b_bottom = second.unbind(-1)
    hull_width = a_right.maximum(b_right) - a_left.minimum(b_left)
    hull_height = a_bottom.maximum(b_bottom) - a_top.minimum(b_top)
    shift_x = (a_left + a_right) - (b_left + b_right)
    shift_y = (a_top + a_bottom) - (b_top + b_bottom)
    distance = (shift_x.square() + shift_y.square()) / (
        4 * (hull_width.square() + hull_height.square()) + _EPSILON
    )

    a_angle = torch.atan((a_right - a_left) / (a_bottom - a_top + _EPSILON))
    b_angle = torch.atan((b_right - b_left) / (b_bottom - b_top + _EPSILON))
    aspect = (a_angle - b_angle).square() * (4 / math.pi**2)
    overlap = iou(first, second)
    aspect_weight = (aspect / (1 - overlap + aspect + _EPSILON)).detach()
    return overlap - distance - aspect_weight * aspect


def minimum_point_distance_iou(first: Tensor, second: Tensor, height: int, width: int) -> Tensor:
    """MPDIoU: IoU less both corners' squared distances, over the squared diagonal of the network's input."""
    return iou(first, second) - (first - second).square().sum(dim=-1) / (height**2 + width**2)
