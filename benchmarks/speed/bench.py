"""The speed benchmark's inputs, made once, and the rows of its table."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from benchmarks.workbench import Workbench
from gpr_lightning.data.images import read_image

FOLDER_IMAGES, IMAGE_WIDTH, IMAGE_HEIGHT = 500, 1005, 210


def spread(values):
    """The median, and the range."""

    def short(value):
        return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"

    return short(median(values)) + (
        f" ({short(min(values))}–{short(max(values))})" if len(values) > 1 else ""
    )


def row(work, ours, theirs, target=None, *, rates=True):
    """A line of the table, from runs made in turn. `rates`: more is quicker."""
    ratios = [a / b if rates else b / a for a, b in zip(ours, theirs, strict=True)]
    verdict = "" if target is None else f"{target:g}: {'met' if median(ratios) >= target else 'short'}"
    return [work, spread(ours), spread(theirs), spread(ratios), verdict]


def figure(work, value):
    """A line of the table for one run that has no peer."""
    return [work, spread([value]), "", "", ""]


@dataclass
class Bench(Workbench):
    data: Path | None
    device: str
    repeats: int
    peer_minutes: float
    raw_file: Path | None

    def in_turn(self, *measures):
        """Each measure gives named figures. For each name, its figure in every repeat."""
        runs = [
            {name: value for measure in measures for name, value in measure().items()}
            for _ in range(self.repeats)
        ]
        return {name: [run[name] for run in runs] for name in runs[0]}

    def simulated(self, images):
        folder = self.folder / f"simulated-{images}"
        self.remembered(folder.name, lambda: self.command("simulate", "--images", images, "--out", folder))
        return folder

    def survey(self, km):
        folder = self.folder / f"road-{km}km"
        self.remembered(
            folder.name, lambda: self.command("simulate", "--survey-km", km, "--seed", 3, "--out", folder)
        )
        return folder / "survey.rd3"

    @cached_property
    def training(self):
        return [f"data.root='{self.data or self.simulated(300)}'", f"trainer.accelerator={self.device}"]

    @cached_property
    def images(self):
        """Scans joined end to end and cut to the first paper's size, as the peer's exports take one size."""
        folder, scans = (
            self.folder / "images",
            [scan for split in self.dataset.splits.values() for scan in split],
        )
        if not (folder / f"{FOLDER_IMAGES - 1}.png").exists():
            folder.mkdir(exist_ok=True)
            road = np.hstack(
                [cv2.resize(read_image(scan.path), (scan.width, IMAGE_HEIGHT)) for scan in scans[:300]]
            )
            for number, left in enumerate(
                np.linspace(0, road.shape[1] - IMAGE_WIDTH, FOLDER_IMAGES).astype(int)
            ):
                cv2.imwrite(str(folder / f"{number:03}.png"), road[:, left : left + IMAGE_WIDTH])
        return folder
