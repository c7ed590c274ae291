"""The files that a finished run leaves behind."""

import platform
from importlib.metadata import version
from statistics import median_low
from typing import Any

from gpr_lightning.evaluation.coco import coco_results
from gpr_lightning.evaluation.speed import measure_speed, size_mb
from gpr_lightning.files import write_json, write_text
from gpr_lightning.inference.detector import save_model
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.models.network import count_gflops, count_parameters
from gpr_lightning.reports.results import HISTORY_FILE, PREDICTIONS_FILE, as_csv
from gpr_lightning.training.hardware import Hardware
from gpr_lightning.training.job import FORMAT_VERSION, JobFolder
from gpr_lightning.training.module import DetectorModule

LIBRARIES = (
    "gpr-lightning", "torch", "torchvision", "lightning", "torchmetrics", "faster-coco-eval",
    "kornia", "ptwt", "opencv-python-headless", "numpy", "scipy",
)  # fmt: skip


def collect_metrics(module: DetectorModule, hardware: Hardware) -> dict[str, Any]:
    record = module.record
    metrics = {
        "format_version": FORMAT_VERSION,
        "simulated": module.dataset.simulated,
        "parameters": count_parameters(module.network),
        "gflops": count_gflops(module.plan.spec),
        "size_mb": size_mb(module.average),
        **measure_speed(module.average, module.plan.framing, module.dataset, hardware.accelerator),
        "samples": record.steps_done * module.plan.batch_size,
        "train_seconds": round(record.train_seconds, 1),
        "hardware": hardware.describe(),
        "caveats": list(module.plan.spec.model.caveats),
        "val": record.best_scores,
        "test": module.test_scores,
    }
    for name in ("mask_coverage", "mask_empty_or_full"):
        if values := [row[f"train/{name}"] for row in record.history if f"train/{name}" in row]:
            metrics[name] = sum(values) / len(values)
    return metrics


def write_results(folder: JobFolder, module: DetectorModule, metrics: dict[str, Any]) -> None:
    """`module` has been tested, so its average holds the best weights."""
    dataset, plan = module.dataset, module.plan
    train = dataset.splits["train"]
    card = ModelCard(
        network=plan.spec,
        class_names=dataset.class_names,
        framing=plan.framing,
        threshold=metrics["val"]["threshold"],
        trained_on="simulated" if dataset.simulated else "real",
        seen_images=tuple(sorted({scan.pixel_digest for scan in train + dataset.splits["val"]})),
        imaging=dataset.imaging,
        val_map50=metrics["val"]["map50"],
        image_size=(median_low(scan.width for scan in train), median_low(scan.height for scan in train)),
    )
    save_model(folder.model, module.average, card)
    predictions = coco_results(module.test_predictions, dataset.splits["test"])
    write_json(folder.path / PREDICTIONS_FILE, predictions, indent=None)
    versions = {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    write_json(folder.path / "versions.json", versions)
    write_text(folder.path / HISTORY_FILE, as_csv(module.record.history))
    write_json(folder.metrics, metrics)
    folder.resume_state.unlink(missing_ok=True)
