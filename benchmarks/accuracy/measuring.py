"""One run of the accuracy table, ours or the peer's, scored by the same code."""

import json
from dataclasses import dataclass

from benchmarks.accuracy.cases import Run
from benchmarks.workbench import Workbench, peer_detections
from gpr_lightning.evaluation.scores import score

METRICS = ("map50", "map50_95", "yolo_map50", "yolo_map50_95")
# Every run has one thread, so the peer gets more time in place of a second.
PEER_TIME_FACTOR = 1.5


@dataclass
class Trial(Workbench):
    spec: Run

    @property
    def training(self):
        return [*self.spec.data, "trainer.accelerator=cpu"]

    def prepare(self):
        """Before any run starts, as Hydra serves one thread at a time."""
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.spec.peer and not (self.folder / "result.json").exists():
            self.peer_images("test")

    def measure(self):
        return self.remembered("result", self._peer if self.spec.peer else self._ours)

    def _ours(self):
        out = self.folder / "run"
        settings = f"model={self.spec.model}", f"seed={self.spec.seed}", "figures=false", f"out='{out}'"
        seconds = self.command(*self.training, *settings)
        metrics = json.loads(next(out.rglob("metrics.json")).read_bytes())
        return _figures(metrics["test"], metrics["val"]["map50"], metrics["samples"], seconds)

    def _peer(self):
        settings = self.spec.peer | {"minutes": self.spec.peer["minutes"] * PEER_TIME_FACTOR}
        answer = self.peer(
            "train_for",
            network=f"{self.spec.model}.yaml",
            weights=self.folder / "peer.pt",
            images=self.peer_images("test"),
            data=self.peer_data,
            device="cpu",
            **settings,
        )
        splits = self.dataset.splits
        test = score(peer_detections(answer), splits["test"], self.dataset.class_names, threshold=0.25)
        samples = answer["epochs"] * len(splits["train"])
        return _figures(test, answer["own_map50"], samples, 60 * settings["minutes"])


def _figures(test, val_map50, samples, seconds):
    return {name: test[name] for name in METRICS} | {
        "val_map50": val_map50,
        "test_images": test["images"],
        "samples": samples,
        "seconds": round(seconds),
    }
