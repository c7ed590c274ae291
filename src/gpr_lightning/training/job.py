"""The files of one training job. The sweep and the training process talk only through them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import yaml

from gpr_lightning.files import write_text
from gpr_lightning.settings.run import RunSettings

# Of a run's folder: its config, metrics, history and resume state.
FORMAT_VERSION = 1
Status = Literal["done", "failed", "interrupted", "pending"]


@dataclass(frozen=True)
class JobFolder:
    path: Path

    @property
    def config(self) -> Path:
        return self.path / "config.yaml"

    @property
    def split(self) -> Path:
        return self.path / "split.json"

    @property
    def resume_state(self) -> Path:
        return self.path / "resume.ckpt"

    @property
    def model(self) -> Path:
        return self.path / "model.safetensors"

    @property
    def error(self) -> Path:
        return self.path / "error.txt"

    @property
    def log(self) -> Path:
        """What the job printed, where a launcher ran it."""
        return self.path / "log.txt"

    @property
    def metrics(self) -> Path:
        """Written last, so its presence means that the job is finished."""
        return self.path / "metrics.json"

    def status(self) -> Status:
        if self.metrics.exists():
            return "done"
        if self.error.exists():
            return "failed"
        return "interrupted" if self.resume_state.exists() else "pending"

    def write_settings(self, settings: RunSettings) -> None:
        write_text(
            self.config, yaml.safe_dump(settings.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
        )

    def read_settings(self) -> RunSettings:
        return RunSettings.model_validate(yaml.safe_load(self.config.read_bytes()))
