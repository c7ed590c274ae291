"""Divides scans between splits, keeping related scans together and classes balanced."""

from collections.abc import Mapping, Sequence

import numpy as np

from gpr_lightning.data.dataset import Scan
from gpr_lightning.data.survey_blocks import units


def divide(scans: Sequence[Scan], shares: Mapping[str, float], classes: int) -> dict[str, list[Scan]]:
    """Give each split its share of the images, of the background images and of every class's boxes.

    There is no seed: ties are settled by the hash of the pixels, so names and locations play no part.
    Scans that guard the cuts of a survey go to no split.
    """
    groups = sorted(units(scans, list(shares.values())), key=lambda unit: min(s.pixel_digest for s in unit))
    counts = np.array([_counts(group, classes) for group in groups], float).reshape(-1, classes + 2)
    weights = counts / np.maximum(counts.sum(axis=0), 1)
    targets = np.array(list(shares.values())) / sum(shares.values())

    held = np.zeros((len(shares), classes + 2))
    groups_left = np.count_nonzero(counts, axis=0)
    has_boxes = counts[:, :classes].sum(axis=1) > 0
    boxed_left = has_boxes.sum()
    # A group with most of the images belongs in the largest split, whatever classes the others hold.
    dominant = weights[:, -1] > 0.5
    split_of: dict[Scan, int] = {}
    # Large groups and rare classes go first, while there is still room to even out.
    for position in np.lexsort((-weights.max(axis=1), ~dominant)):
        weight = weights[position]
        # Growth of the squared distance from the targets, relative to each split's size.
        cost = ((2 * (held - targets[:, None]) + weight) * weight).sum(axis=1) / targets
        allowed = _splits_in_need(held[:, :classes], weight[:classes], groups_left[:classes])
        boxless = held[:, :classes].sum(axis=1) == 0
        if has_boxes[position] and boxed_left <= boxless.sum() and not (allowed <= boxless).all():
            allowed = boxless
        choice = int(np.argmax(targets) if dominant[position] else np.argmin(np.where(allowed, cost, np.inf)))
        boxed_left -= has_boxes[position]
        held[choice] += weight
        groups_left -= weight > 0
        split_of |= dict.fromkeys(groups[position], choice)
    return {
        split: [scan for scan in scans if split_of.get(scan) == choice] for choice, split in enumerate(shares)
    }


def _counts(group: Sequence[Scan], classes: int) -> list[int]:
    """Boxes of each class, then background images, then images."""
    boxes = np.bincount(np.concatenate([scan.labels for scan in group]), minlength=classes)
    return [*boxes, sum(len(scan.labels) == 0 for scan in group), len(group)]


def _splits_in_need(held: np.ndarray, weight: np.ndarray, groups_left: np.ndarray) -> np.ndarray:
    """(splits,) bool: where a group may go so that each class reaches every split, the first split first."""
    for label in sorted(np.flatnonzero(weight), key=lambda label: groups_left[label]):
        lacking = held[:, label] == 0
        if groups_left[label] <= lacking.sum():
            if lacking[0]:
                return np.arange(len(held)) == 0
            boxless = held.sum(axis=1) == 0
            return boxless if boxless.any() else lacking
    return np.ones(len(held), bool)
