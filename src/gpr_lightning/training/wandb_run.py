"""One Weights & Biases run per job. It mirrors the local files, so losing it never fails the training."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lightning import Callback

from gpr_lightning.data.images import read_image
from gpr_lightning.reports.results import COSTS
from gpr_lightning.settings.run import RunSettings
from gpr_lightning.training.module import DetectorModule
from gpr_lightning.training.wandb_session import start_run

IMAGES_SHOWN = 8


class WandbRun(Callback):
    def __init__(self, module: DetectorModule) -> None:
        self.module = module
        self.run: Any = None
        self.rows_sent = 0

    def start(self, settings: RunSettings, folder: Path, variant: str, group: str | None) -> None:
        if settings.wandb.mode == "disabled":
            return
        fold = "" if settings.data.fold is None else f"-fold{settings.data.fold}"
        with self._harmless():
            self.run = start_run(
                settings.wandb,
                folder,
                simulated=self.module.dataset.simulated,
                name=f"{variant}-seed{settings.seed}{fold}",
                group=group,
                job_type=variant[:64],
                config=settings.model_dump(mode="json") | {"variant": variant},
            )
            self.run.define_metric("*", step_metric="samples")

    def on_train_start(self, *_: Any) -> None:
        self.rows_sent = len(self.module.record.history)

    def on_train_epoch_end(self, *_: Any) -> None:
        self._send_new_rows()

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        self._send_new_rows()

    def _send_new_rows(self) -> None:
        history = self.module.record.history
        if self.run is not None and len(history) > self.rows_sent:
            with self._harmless():
                for row in history[self.rows_sent :]:
                    self.run.log(dict(row))
            self.rows_sent = len(history)

    def log_results(self, metrics: dict[str, Any]) -> None:
        """The final figures, and the first test images with their labelled and predicted boxes."""
        if self.run is None:
            return
        with self._harmless():
            import wandb

            dataset, images = self.module.dataset, []
            for scan, found in zip(
                dataset.splits["test"][:IMAGES_SHOWN], self.module.test_predictions, strict=False
            ):
                found = found[found.scores >= metrics["val"]["threshold"]]
                layers = {
                    "labels": _box_layer(
                        scan.boxes, scan.labels, [1.0] * len(scan.labels), dataset.class_names
                    ),
                    "predictions": _box_layer(
                        found.boxes, found.labels, found.scores.tolist(), dataset.class_names
                    ),
                }
                images.append(wandb.Image(read_image(scan.path), boxes=layers, caption=scan.name))
            # A key each, because W&B shows a list properly only if its images have one size.
            self.run.log({f"test/detections_{number}": image for number, image in enumerate(images)})
            flat = {
                f"{split}/{name}": value
                for split in ("val", "test")
                for name, value in metrics[split].items()
            }
            self.run.summary.update(flat | {name: metrics[name] for name in (*COSTS, "train_seconds")})

    def finish(self, *, failed: bool) -> None:
        if self.run is not None:
            with self._harmless():
                self.run.finish(exit_code=int(failed))

    @contextmanager
    def _harmless(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.run = None
            print(f"warning: W&B failed, and the job goes on without it: {error}", file=sys.stderr)


def _box_layer(boxes: Any, labels: Any, scores: list[float], class_names: tuple[str, ...]) -> dict[str, Any]:
    box_data = [
        {
            "position": dict(zip(("minX", "minY", "maxX", "maxY"), box, strict=True)),
            "domain": "pixel",
            "class_id": label,
            "scores": {"confidence": confidence},
        }
        for box, label, confidence in zip(boxes.tolist(), labels.tolist(), scores, strict=True)
    ]
    return {"box_data": box_data, "class_labels": dict(enumerate(class_names))}
