"""Lightning's Trainer, set up for one job."""

import logging
import signal
import warnings

from lightning import Callback, Trainer
from lightning.pytorch.callbacks import LambdaCallback, ModelCheckpoint
from lightning.pytorch.plugins.environments import LightningEnvironment

from gpr_lightning.training.checkpoints import SafeCheckpointIO
from gpr_lightning.training.hardware import Hardware
from gpr_lightning.training.job import JobFolder
from gpr_lightning.training.plan import Plan


def make_trainer(folder: JobFolder, plan: Plan, hardware: Hardware, callbacks: list[Callback]) -> Trainer:
    distributed = hardware.devices > 1
    keep_latest = ModelCheckpoint(
        folder.path, folder.resume_state.stem, enable_version_counter=False, save_on_train_epoch_end=True
    )
    return Trainer(
        accelerator=hardware.accelerator,
        devices=hardware.devices // hardware.nodes,
        num_nodes=hardware.nodes,
        strategy="ddp" if distributed else "auto",
        sync_batchnorm=distributed and hardware.accelerator == "cuda",
        use_distributed_sampler=False,
        precision=hardware.precision,
        benchmark=plan.framing.kind == "strip",
        # A job starts its own ranks under any scheduler, unless our Slurm launcher has set their variables.
        plugins=[SafeCheckpointIO(), LightningEnvironment()],
        callbacks=[
            *callbacks,
            keep_latest,
            LambdaCallback(on_train_start=_end_on_sigterm, on_test_start=_end_on_sigterm),
        ],
        max_epochs=plan.length.rounds,
        num_sanity_val_steps=0,
        default_root_dir=folder.path,
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def _end_on_sigterm(*_: object) -> None:
    """Lightning's handler starts a broadcast in the middle of a step, which derails the other ranks."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def quieten_lightning() -> None:
    """Drop its banners and its advice about choices that are deliberate here."""
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    for message in (
        "does not have many workers",
        "exists and is not empty",
        "GPU available but not used",
        "`DistributedSampler` during `trainer.test",
        "Grad strides do not match bucket view",
        "LeafSpec",
        "`srun` command is available",
    ):
        warnings.filterwarnings("ignore", message=f".*{message}")
