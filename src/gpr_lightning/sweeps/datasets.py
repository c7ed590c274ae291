"""The data of a command's jobs, read and checked once, before any of them trains."""

from pathlib import Path
from typing import Any

from gpr_lightning.data.dataset import Dataset
from gpr_lightning.data.folds import make_folds
from gpr_lightning.data.loading import load_dataset, load_pool
from gpr_lightning.settings.data import DataSettings
from gpr_lightning.simulation.dataset import write_dataset


class Datasets:
    def __init__(self) -> None:
        self._folds: dict[str, list[Dataset]] = {}

    def identity(self, settings: DataSettings) -> Any:
        """Real data counts by content. Simulated data is made once per folder, so its settings suffice."""
        if settings.root:
            return self._load(settings).fingerprint
        return settings.model_dump(mode="json", exclude_defaults=True)

    def get(self, settings: DataSettings, out: Path) -> Dataset:
        if settings.root:
            return self._load(settings)
        root = out / f"simulated-{settings.scene}-{settings.images}"
        if not (root / "data.yaml").exists():
            print(f"Simulating {settings.images} {settings.scene} scans", flush=True)
            write_dataset(root, settings.scene, settings.images)
        return self._load(settings.model_copy(update={"root": root}))

    def _load(self, settings: DataSettings) -> Dataset:
        key = settings.model_dump_json(exclude={"fold"})
        if key not in self._folds:
            self._folds[key] = (
                make_folds(load_pool(settings), settings.folds, settings.fractions)
                if settings.folds
                else [load_dataset(settings)]
            )
            for note in self._folds[key][0].notes:
                print(f"note: {note}", flush=True)
        return self._folds[key][settings.fold or 0]
