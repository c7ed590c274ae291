"""One job from its folder to its results: train or resume, test the best weights, write everything."""

from pathlib import Path

import cv2
import safetensors.torch
import torch

from gpr_lightning.data.dataset import Dataset
from gpr_lightning.data.split_file import load_split
from gpr_lightning.files import write_json
from gpr_lightning.models.network import Network, count_parameters
from gpr_lightning.settings.model import model_name
from gpr_lightning.settings.run import RunSettings
from gpr_lightning.training.compilation import compiled_losses
from gpr_lightning.training.datamodule import ScanDataModule
from gpr_lightning.training.hardware import Hardware, choose_hardware
from gpr_lightning.training.job import FORMAT_VERSION, JobFolder
from gpr_lightning.training.module import DetectorModule
from gpr_lightning.training.paper_plan import PaperPlan
from gpr_lightning.training.plan import Plan
from gpr_lightning.training.progress import TrainingProgress
from gpr_lightning.training.results import collect_metrics, write_results
from gpr_lightning.training.run_report import write_run_report
from gpr_lightning.training.strip_plan import StripPlan
from gpr_lightning.training.sync_batch_norm import synchronise_batch_norm
from gpr_lightning.training.trainer import make_trainer, quieten_lightning
from gpr_lightning.training.wandb_run import WandbRun


def make_plan(settings: RunSettings, dataset: Dataset) -> Plan:
    recipe = settings.recipe
    return (
        StripPlan(settings, recipe, dataset)
        if recipe.name == "strip"
        else PaperPlan(settings, recipe, dataset)
    )


def fit(folder: JobFolder, variant: str, group: str | None) -> None:
    """Under DDP, every process runs this, and the first one reports."""
    quieten_lightning()
    cv2.setNumThreads(1)  # its pool would compete with PyTorch's for the cores
    settings, dataset = folder.read_settings(), load_split(folder.split)
    hardware = choose_hardware(settings.trainer)
    plan = make_plan(settings, dataset)

    torch.manual_seed(settings.seed)
    network = plan.fresh_network()
    if settings.init:
        load_initial_weights(network, settings.init)
    if hardware.devices > 1 and hardware.accelerator == "cpu":
        synchronise_batch_norm(network)
    cuda_graphs = hardware.accelerator == "cuda" and hardware.devices == 1 and settings.recipe.name == "strip"
    losses = compiled_losses(network, cuda_graphs=cuda_graphs) if hardware.compile else None
    module = DetectorModule(network, plan, dataset, losses)
    data = ScanDataModule(dataset, plan, hardware, steps_done=lambda: module.record.steps_done)

    wandb_run = WandbRun(module)
    trainer = make_trainer(folder, plan, hardware, [wandb_run])
    resuming = folder.resume_state.exists()
    if trainer.is_global_zero:
        print(_describe(settings, module, hardware, resuming), flush=True)
        trainer.callbacks.insert(0, TrainingProgress(module))  # type: ignore[attr-defined]
        wandb_run.start(settings, folder.path, variant, group)
    try:
        trainer.fit(module, datamodule=data, ckpt_path=folder.resume_state if resuming else None)
        if dataset.splits["test"]:
            trainer.test(module, datamodule=data, verbose=False)
            if trainer.is_global_zero:
                metrics = collect_metrics(module, hardware)
                wandb_run.log_results(metrics)
                write_results(folder, module, metrics)
        elif trainer.is_global_zero:
            _write_trial(folder, module)
    finally:
        wandb_run.finish(failed=not folder.metrics.exists())
    if trainer.is_global_zero and group is None and settings.figures:  # a sweep has one report for all
        write_run_report(folder)


def _write_trial(folder: JobFolder, module: DetectorModule) -> None:
    """A trial of a search has no test images, and leaves only its validation scores."""
    scores = {"simulated": module.dataset.simulated, "val": module.record.best_scores}
    write_json(folder.metrics, {"format_version": FORMAT_VERSION} | scores)
    folder.resume_state.unlink(missing_ok=True)


def load_initial_weights(network: Network, path: Path) -> None:
    """Copy a saved model's weights. With another number of classes, the output layers start afresh."""
    current = network.state_dict()
    stored = safetensors.torch.load_file(path)
    network.load_state_dict(
        {
            name: stored[name] if name in stored and stored[name].shape == value.shape else value
            for name, value in current.items()
        }
    )


def _describe(settings: RunSettings, module: DetectorModule, hardware: Hardware, resuming: bool) -> str:
    dataset, plan = module.dataset, module.plan
    sizes = ", ".join(f"{len(scans)} {split}" for split, scans in dataset.splits.items())
    kind = "SIMULATED, " if dataset.simulated else ""
    start = f", starting from {settings.init}" if settings.init else ""
    state = ", resuming" if resuming else ""
    samples = plan.length.steps * plan.batch_size
    lines = {
        "data": f"{kind}{dataset.root} ({sizes}; {', '.join(dataset.class_names)})",
        "model": f"{model_name(settings.model)}, {count_parameters(module.network):,} parameters{start}",
        "recipe": plan.describe(),
        "budget": f"{settings.budget.name}: {samples:,} samples, seed {settings.seed}{state}",
        "devices": hardware.describe(),
        "W&B": settings.wandb.mode,
    }
    return "\n".join(f"{name:<8} {text}" for name, text in lines.items())
