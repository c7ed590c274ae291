"""The datasets of the accuracy table, and the runs that each one gets."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from gpr_lightning.data.loading import load_dataset
from gpr_lightning.settings.data import DataSettings

FOLDS, SEEDS = 5, (0, 1, 2)
DEVICES = ("AIR", "IECAS")
PEER_ON_STRIPS = {"rect": True, "batch": 8, "nbs": 8, "scale": 0.25, "minutes": 10}
PEER_ON_SQUARES = {"imgsz": 224, "batch": 16, "nbs": 16, "minutes": 5}


@dataclass
class Run:
    """One training. `peer` holds the peer's settings, with its minutes on two cores; None means ours."""

    case: str
    model: str
    part: str
    data: list[str]
    seed: int = 0
    peer: dict | None = None


def runs(p_gpr, cavities, folder, model):
    splits = load_dataset(DataSettings(root=p_gpr)).splits
    for seed in SEEDS:
        yield Run("p-gpr", model, f"seed{seed}", [f"data.root='{p_gpr}'"], seed)
    for seed in SEEDS:
        # Another quarter for each seed, so that the interval covers the choice of images too.
        quarter = _subset(p_gpr, folder / f"quarter{seed}", splits | {"train": splits["train"][seed::4]})
        yield Run("p-gpr-quarter", model, f"seed{seed}", quarter, seed)
    for fold in range(FOLDS):
        data = [f"data.root='{cavities}'", f"data.folds={FOLDS}", f"data.fold={fold}"]
        yield Run("cavities", model, f"fold{fold}", data)
        for peer in ("yolov8n", "yolo26n"):
            yield Run("cavities", peer, f"fold{fold}", data, peer=PEER_ON_SQUARES)
    for source, target in (DEVICES, DEVICES[::-1]):
        # The other device's validation scans stay out: the recipe was chosen on them.
        crossed = {split: _by_device(splits[split], source) for split in ("train", "val")}
        crossed["test"] = _by_device(splits["train"] + splits["test"], target)
        data = _subset(p_gpr, folder / f"from-{source}", crossed)
        yield Run("p-gpr-other-device", model, f"{source}-to-{target}", data)
        yield Run("p-gpr-other-device", "yolov8n", f"{source}-to-{target}", data, peer=PEER_ON_STRIPS)


def _by_device(scans, device):
    return [scan for scan in scans if scan.path.name.startswith(device)]


def _subset(p_gpr: Path, root: Path, splits):
    """The settings of a copy of P-GPR with other splits. Its duplicates are gone already."""
    if not (root / "data.yaml").exists():
        for split, scans in splits.items():
            for kind in ("images", "labels"):
                (root / split / kind).mkdir(parents=True, exist_ok=True)
            for scan in scans:
                labels = scan.path.parents[1] / "labels" / f"{scan.path.stem}.txt"
                shutil.copyfile(scan.path, root / split / "images" / scan.path.name)
                shutil.copyfile(labels, root / split / "labels" / labels.name)
        shutil.copyfile(p_gpr / "data.yaml", root / "data.yaml")
    return [f"data.root='{root}'"]
