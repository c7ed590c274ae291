"""Grouped cross-validation: each image is tested once, by a model that has seen nothing related to it."""

import hashlib
import json
from dataclasses import replace

from gpr_lightning.data.dataset import Dataset, Scan
from gpr_lightning.data.problems import counted, some_of
from gpr_lightning.data.splitting import divide
from gpr_lightning.errors import UserError


def make_folds(pool: Dataset, count: int, fractions: tuple[float, float, float]) -> list[Dataset]:
    """A dataset per fold, from all of `pool`'s scans. Its own split, and so any leak in it, plays no part.

    What a fold does not test on is divided between train and val as the first two `fractions` say.
    """
    scans, repeated = _without_identical([scan for scans in pool.splits.values() for scan in scans])
    notes = [f"Cross-validation divides all {len(scans):,} images into {count} folds, whatever their split."]
    if repeated:
        notes.append(f"Left out {counted(len(repeated), 'exact duplicate')}: {some_of(repeated)}.")
    classes = len(pool.class_names)
    parts = divide(scans, {str(fold): 1.0 for fold in range(count)}, classes)
    if guards := set(scans).difference(*parts.values()):
        notes.append(f"Left out {counted(len(guards), 'image')} as gaps between the folds of a survey.")

    folds = []
    for fold, test in parts.items():
        untested = set(scans) - set(test) - guards
        rest = [scan for scan in scans if scan in untested]
        splits = divide(rest, {"train": fractions[0], "val": fractions[1]}, classes) | {"test": test}
        for split, members in splits.items():
            labels = {int(label) for scan in members for label in scan.labels}
            if not labels:
                scenes = counted(len({scan.site for scan in scans if len(scan.boxes)}), "distinct scene")
                raise UserError(
                    f"data.folds={count} leaves fold {fold} no boxes for {split}: the labelled images of "
                    f"{pool.root} show {scenes}. Use fewer folds, or add labelled scans."
                )
            if absent := [name for label, name in enumerate(pool.class_names) if label not in labels]:
                notes.append(f"The {split} split of fold {fold} has no box of: {some_of(absent)}.")
        folds.append(splits)
    return [
        replace(pool, splits=splits, fingerprint=_fingerprint(pool, splits), notes=(*pool.notes, *notes))
        for splits in folds
    ]


def _without_identical(scans: list[Scan]) -> tuple[list[Scan], list[str]]:
    """Of scans with the same pixels, which would be scored twice, the one with most boxes stays."""
    best: dict[str, Scan] = {}
    for scan in sorted(scans, key=lambda scan: (-len(scan.boxes), scan.name)):
        best.setdefault(scan.pixel_digest, scan)
    kept = set(best.values())
    return [scan for scan in scans if scan in kept], [scan.name for scan in scans if scan not in kept]


def _fingerprint(pool: Dataset, splits: dict[str, list[Scan]]) -> str:
    names = {split: [scan.name for scan in scans] for split, scans in splits.items()}
    return hashlib.sha256(json.dumps([pool.fingerprint, names]).encode()).hexdigest()
