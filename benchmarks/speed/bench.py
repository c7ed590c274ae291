"""The folder that a benchmark works in: its inputs, made once, and the two sides' processes."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from timing import ANSWER_FILE, seconds

from gpr_lightning.cli.expansion import expand
from gpr_lightning.data.images import read_image
from gpr_lightning.data.loading import load_dataset
from gpr_lightning.machine import usable_threads
from gpr_lightning.sweeps.process import KEEP_MEMORY

HERE = Path(__file__).resolve().parent
PROGRAM = [sys.executable, "-m", "gpr_lightning"]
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


@dataclass
class Bench:
    folder: Path
    data: Path | None
    peer_python: Path
    device: str
    repeats: int
    peer_minutes: float
    raw_file: Path | None

    @property
    def environment(self):
        return os.environ | {"OMP_NUM_THREADS": str(usable_threads())}

    def run(self, line, variables=None):
        environment = self.environment | (variables or {})
        with (self.folder / "log.txt").open("ab") as log:
            subprocess.run(
                list(map(str, line)), cwd=self.folder, env=environment, stdout=log, stderr=log, check=True
            )

    def command(self, *arguments):
        """Seconds for one of our commands."""
        return seconds(self.run, [*PROGRAM, *arguments])

    def ours(self, task, **arguments):
        # A training command sets these variables for its jobs.
        return self._ask(
            sys.executable, "our_tasks.py", task, arguments, KEEP_MEMORY if "train" in task else {}
        )

    def peer(self, task, **arguments):
        return self._ask(self.peer_python, "peer_tasks.py", task, arguments, {})

    def _ask(self, python, script, task, arguments, variables):
        self.run([python, HERE / script, task, json.dumps(arguments, default=str)], variables)
        return json.loads((self.folder / ANSWER_FILE).read_bytes())

    def in_turn(self, *measures):
        """Each measure gives named figures. For each name, its figure in every repeat."""
        runs = [
            {name: value for measure in measures for name, value in measure().items()}
            for _ in range(self.repeats)
        ]
        return {name: [run[name] for run in runs] for name in runs[0]}

    def remembered(self, name, compute):
        path = self.folder / f"{name}.json"
        if not path.exists():
            path.write_text(json.dumps(compute()))
        return json.loads(path.read_bytes())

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
        """The settings that every training command shares."""
        return [f"data.root='{self.data or self.simulated(300)}'", f"trainer.accelerator={self.device}"]

    @cached_property
    def dataset(self):
        return load_dataset(expand(self.training).jobs[0].settings.data)

    @cached_property
    def peer_data(self):
        """Our train and val, which are without duplicates, in the peer's layout."""
        root = self.folder / "peer-data"
        for split in ("train", "val"):
            for kind in ("images", "labels"):
                (root / split / kind).mkdir(parents=True, exist_ok=True)
            for number, scan in enumerate(self.dataset.splits[split]):
                cv2.imwrite(str(root / split / "images" / f"{number:06}.png"), read_image(scan.path))
                starts, ends = np.hsplit(scan.boxes / ([scan.width, scan.height] * 2), 2)
                lines = np.c_[scan.labels, (starts + ends) / 2, ends - starts]
                np.savetxt(root / split / "labels" / f"{number:06}.txt", lines, fmt="%g")
        layout = {"path": str(root), "train": "train/images", "val": "val/images"}
        (root / "data.yaml").write_text(json.dumps(layout | {"names": self.dataset.class_names}))
        return root / "data.yaml"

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
