"""The devices and the precision that `auto` stands for on this machine."""

import os
from typing import Literal, NamedTuple

import torch

from gpr_lightning.errors import UserError
from gpr_lightning.machine import usable_cores
from gpr_lightning.settings.run import TrainerSettings
from gpr_lightning.training.worker import CORES_VARIABLE

LightningPrecision = Literal["32-true", "bf16-mixed", "16-mixed"]
_LIGHTNING_PRECISION: dict[str, LightningPrecision] = {
    "float32": "32-true",
    "bfloat16": "bf16-mixed",
    "float16": "16-mixed",
}


class Hardware(NamedTuple):
    accelerator: Literal["cpu", "cuda"]
    devices: int  # on all nodes together
    precision: LightningPrecision
    workers: int  # loader processes per device
    nodes: int = 1
    device_data: bool | None = None
    compile: bool = False

    def describe(self) -> str:
        name = torch.cuda.get_device_name() if self.accelerator == "cuda" else "CPU"
        spread = f" on {self.nodes} nodes" if self.nodes > 1 else ""
        (precision,) = (ours for ours, theirs in _LIGHTNING_PRECISION.items() if theirs == self.precision)
        return f"{self.devices} × {name}{spread}, {precision}" + ", compiled" * self.compile


def choose_hardware(settings: TrainerSettings) -> Hardware:
    gpus = 0 if settings.accelerator == "cpu" else torch.cuda.device_count()
    on_gpu = settings.accelerator == "cuda" or gpus > 0
    if on_gpu and gpus < settings.devices:
        raise UserError(
            f"trainer.devices={settings.devices} needs that many GPUs, and PyTorch sees {gpus}. "
            f"{'Lower it, or set' if gpus else 'Set'} trainer.accelerator=cpu."
        )

    precision = settings.precision
    if precision == "auto" and on_gpu:
        precision = "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    elif precision == "auto":
        # Emulated bfloat16 is slower than float32.
        precision = "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"
    if precision == "float16" and not on_gpu:
        raise UserError("trainer.precision=float16 needs a GPU. On a CPU, choose bfloat16 or float32.")

    cores = int(os.environ.get(CORES_VARIABLE, usable_cores() // settings.devices))
    # On a CPU, loader processes would only take cores from the network.
    spare_cores = min(max(cores - 1, 0), 8) if on_gpu else 0
    workers = spare_cores if settings.workers is None else settings.workers
    return Hardware(
        "cuda" if on_gpu else "cpu",
        settings.devices * settings.nodes,
        _LIGHTNING_PRECISION[precision],
        workers,
        settings.nodes,
        settings.device_data,
        settings.compile,
    )
