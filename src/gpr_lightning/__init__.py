"""Find hidden road defects in ground-penetrating radar scans."""

from importlib import import_module
from typing import Any

__all__ = ["Detector", "UserError", "read_study", "read_survey", "train"]

_HOMES = {
    "Detector": "inference.detector",
    "UserError": "errors",
    "read_study": "sweeps.collection",
    "read_survey": "radar.reading",
    "train": "cli.train",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line can answer without PyTorch.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
