"""A finished sweep without training: its detections are the labels, spoilt to a chosen degree."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from gpr_lightning.cli.expansion import expand
from gpr_lightning.data.loading import load_dataset
from gpr_lightning.data.split_file import save_split
from gpr_lightning.evaluation.coco import coco_results
from gpr_lightning.evaluation.scores import score
from gpr_lightning.files import write_json, write_text
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.detector import save_model
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.models.network import build_network
from gpr_lightning.settings.data import DataSettings
from gpr_lightning.settings.framing import StripFraming
from gpr_lightning.settings.model import NetworkSpec
from gpr_lightning.settings.table import TableSettings
from gpr_lightning.sweeps.collection import job_folder, write_manifest

# Markup for HTML, LaTeX, Markdown, spreadsheets and matplotlib's formulas at once.
AWKWARD_NAME = r"=$\x$<b>|&_%"
HISTORY = (
    "samples,train/box_loss,train/class_loss,val/map50,val/map50_95\n8,3,1,,\n16,2,0.5,,\n16,,,0.5,0.2\n"
)
FRAMING = StripFraming(scale_across=0.25, scale_down=0.3, width=128, height=64, overlap=0.25, nms_iou=0.5)


@pytest.fixture(scope="session")
def dataset(simulated_data):
    """With the 14 training scans as its test split, since verdicts need several."""
    loaded = load_dataset(DataSettings(root=simulated_data))
    splits = dict(zip(("test", "val", "train"), loaded.splits.values(), strict=True))
    return replace(loaded, splits=splits, class_names=("air", AWKWARD_NAME))


@pytest.fixture(scope="session")
def job():
    return expand(["model=yolov8n"]).jobs[0]


def spoilt(scan, recall, random):
    kept = random.random(len(scan.labels)) < recall
    boxes = np.r_[scan.boxes[kept] + random.normal(0, 1, (kept.sum(), 4)), [[0, 150, 60, 170]]]
    scores = np.r_[random.uniform(0.5, 1, kept.sum()), random.uniform(0, 0.6)].round(5)
    return Detections(boxes.round(2), scores, np.r_[scan.labels[kept], 0])


@pytest.fixture(scope="session")
def make_sweep(dataset, job):
    """`recalls` gives each row's chance of finding a label. Returns the table's settings and the jobs."""

    def make(out, recalls, seeds=(0, 1, 2), folds=(None,), data=dataset, metrics=None, **table):
        random, jobs = np.random.default_rng(0), []
        for (variant, recall), seed, fold in product(recalls.items(), seeds, folds):
            scans = data.splits["test"] if fold is None else data.splits["test"][fold :: len(folds)]
            found = [spoilt(scan, recall, random) for scan in scans]
            scores = score(found, scans, data.class_names, threshold=0.5)
            part = job.settings.data.model_copy(update={"fold": fold, "folds": None if fold is None else 2})
            settings = job.settings.model_copy(update={"seed": seed, "data": part})
            jobs.append(job._replace(variant=variant, label=variant.capitalize(), settings=settings))
            folder = job_folder(out, variant, seed, fold)
            folder.write_settings(settings)
            save_split(replace(data, splits=data.splits | {"test": scans}), folder.split)
            write_json(folder.path / "test-predictions.json", coco_results(found, scans))
            write_text(folder.path / "history.csv", HISTORY)
            fixed = {"format_version": 1, "simulated": data.simulated, "samples": 16, "train_seconds": 1}
            costs = {"parameters": 7_025_023, "gflops": 15.8, "size_mb": 28.1, "fps": 100 * (1.5 - recall)}
            timing = {"fps_input": [1005, 210], "fps_device": "an abacus"}
            extra = (metrics or {}).get(variant, {})
            write_json(folder.metrics, fixed | costs | timing | {"val": scores, "test": scores} | extra)
        table = TableSettings(**table)
        write_manifest(out, table, jobs)
        return table, jobs

    return make


@pytest.fixture(scope="session")
def untrained_model(job, dataset, tmp_path_factory):
    spec = NetworkSpec(model=job.settings.model, classes=2)
    card = ModelCard(
        network=spec, class_names=dataset.class_names, framing=FRAMING, threshold=0.5, trained_on="simulated"
    )
    path = tmp_path_factory.mktemp("model") / "model.safetensors"
    save_model(path, build_network(spec), card)
    return path
