"""A folder in which our commands and the peer's run, on the same data with the same threads."""

import json
import os
import subprocess
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from benchmarks.tasks.timing import ANSWER_FILE, seconds
from gpr_lightning.cli.expansion import expand
from gpr_lightning.data.images import read_image
from gpr_lightning.inference.detections import Detections
from gpr_lightning.sweeps.datasets import Datasets
from gpr_lightning.sweeps.process import KEEP_MEMORY

TASKS = Path(__file__).resolve().parent / "tasks"
PROGRAM = [sys.executable, "-m", "gpr_lightning"]


@dataclass
class Workbench:
    folder: Path
    peer_python: Path
    threads: int

    @property
    def training(self):
        """The settings that every training command shares, the data's among them."""
        raise NotImplementedError

    @property
    def environment(self):
        return os.environ | {"OMP_NUM_THREADS": str(self.threads)}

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
        return self._ask(sys.executable, "ours.py", task, arguments, KEEP_MEMORY if "train" in task else {})

    def peer(self, task, **arguments):
        return self._ask(self.peer_python, "peer.py", task, arguments, {})

    def _ask(self, python, script, task, arguments, variables):
        self.run([python, TASKS / script, task, json.dumps(arguments, default=str)], variables)
        return json.loads((self.folder / ANSWER_FILE).read_bytes())

    def remembered(self, name, compute):
        path = self.folder / f"{name}.json"
        if not path.exists():
            path.write_text(json.dumps(compute()))
        return json.loads(path.read_bytes())

    @cached_property
    def dataset(self):
        with redirect_stdout(sys.stderr):  # its notes are no part of a table
            return Datasets().get(expand(self.training).jobs[0].settings.data, self.folder)

    @cached_property
    def peer_data(self):
        """Our splits, which are without duplicates, in the peer's layout."""
        root = self.folder / "peer-data"
        for split, scans in self.dataset.splits.items():
            for kind in ("images", "labels"):
                (root / split / kind).mkdir(parents=True, exist_ok=True)
            for number, scan in enumerate(scans):
                cv2.imwrite(str(root / split / "images" / f"{number:06}.png"), read_image(scan.path))
                starts, ends = np.hsplit(scan.boxes / ([scan.width, scan.height] * 2), 2)
                lines = np.c_[scan.labels, (starts + ends) / 2, ends - starts]
                np.savetxt(root / split / "labels" / f"{number:06}.txt", lines, fmt="%g")
        layout = {"path": str(root), "train": "train/images", "val": "val/images"}
        (root / "data.yaml").write_text(json.dumps(layout | {"names": self.dataset.class_names}))
        return root / "data.yaml"

    def peer_images(self, split):
        return sorted((self.peer_data.parent / split / "images").iterdir())


def peer_detections(answer):
    """The boxes that the peer's `train_for` gives, for each image."""
    tables = [np.array(found, np.float32).reshape(-1, 6) for found in answer["boxes"]]
    return [Detections(rows[:, :4], rows[:, 4], rows[:, 5].astype(int)) for rows in tables]
