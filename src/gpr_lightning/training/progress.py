"""What a run shows while it trains: a bar with the time left, and a line after each validation."""

import time
from datetime import timedelta
from typing import Any

from lightning import Callback, LightningModule, Trainer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from gpr_lightning.training.module import DetectorModule


class TrainingProgress(Callback):
    """In a log file there is no bar, so the lines give the time left too."""

    def __init__(self, module: DetectorModule) -> None:
        self.module = module
        self.console = Console(markup=False, highlight=False, soft_wrap=True)
        self.bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("steps,"),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=self.console,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=300,
            disable=not self.console.is_terminal,
        )

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.started, self.first_step = time.perf_counter(), self.module.record.steps_done
        self.task = self.bar.add_task("", total=self.module.plan.length.steps, completed=self.first_step)
        self.bar.start()
        self.console.show_cursor()  # or a killed job would leave the terminal without one

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        self.bar.advance(self.task)

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        record, steps = self.module.record, self.module.plan.length.steps
        latest = {name: value for row in record.history[-2:] for name, value in row.items()}
        pace = (time.perf_counter() - self.started) / max(record.steps_done - self.first_step, 1)
        loss = sum(value for name, value in latest.items() if name.endswith("_loss"))
        mask = f"  mask {latest['train/mask_coverage']:.0%}" if "train/mask_coverage" in latest else ""
        self.console.print(
            f"step {record.steps_done}/{steps}  loss {loss:.3f}{mask}  "
            f"val mAP@0.5 {latest['val/map50']:.3f}  mAP@0.5:0.95 {latest['val/map50_95']:.3f}  "
            f"{timedelta(seconds=round(pace * (steps - record.steps_done)))} left"
        )
        if latest.get("train/mask_empty_or_full", 0) > 0.5:
            self.console.print(
                "warning: the OEM's mask is empty or full for most samples, and there the OEM does nothing. "
                "These images have too little contrast, or too much noise, for the paper's Canny thresholds."
            )

    def teardown(self, trainer: Trainer, module: LightningModule, stage: str) -> None:
        if self.bar.live.is_started:
            self.bar.stop()

    def on_exception(self, trainer: Trainer, module: LightningModule, exception: BaseException) -> None:
        self.teardown(trainer, module, "fit")
