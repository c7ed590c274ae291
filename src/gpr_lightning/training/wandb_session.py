"""Starting a Weights & Biases run that mirrors a folder."""

import os
import secrets
from pathlib import Path
from typing import Any

from gpr_lightning.files import write_text
from gpr_lightning.settings.run import WandbSettings


def start_run(settings: WandbSettings, folder: Path, *, simulated: bool, **identity: Any) -> Any:
    """The folder keeps the run's id, so that a later start continues the same run."""
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    import wandb

    id_file = folder / "wandb-id.txt"
    if not id_file.exists():
        write_text(id_file, secrets.token_hex(6))
    return wandb.init(
        mode=settings.mode,
        project=settings.project,
        entity=settings.entity,
        dir=folder,
        id=id_file.read_text(),
        resume="allow" if settings.mode == "online" else None,
        tags=["simulated" if simulated else "real"],
        settings=wandb.Settings(console="off", disable_git=True, silent=settings.mode == "offline"),
        **identity,
    )
