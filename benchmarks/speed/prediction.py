"""Prediction: image files to boxes, a raw file to its image, and a survey to its report."""

import json
import shutil
from functools import partial
from statistics import median

from benchmarks.speed.bench import FOLDER_IMAGES, row
from benchmarks.speed.training import PAIRS, peer_training
from benchmarks.tasks.timing import seconds
from gpr_lightning.inference.detector import save_model
from gpr_lightning.inference.model_card import read_card
from gpr_lightning.inference.pipeline import load_weights
from gpr_lightning.settings.framing import LetterboxFraming

SINGLES = 60
# What the peer's letterbox makes of the images. Ours is 32 columns wider.
SIZE, PEER_FRAME = 640, (160, 640)
PEER_EXPORTS = {
    "ONNX": {"format": "onnx"},
    "OpenVINO": {"format": "openvino"},
    "OpenVINO in batches": {"format": "openvino", "batch": 4, "dynamic": True},
}
# The peer's defaults, which we take over.
CONFIDENCE, NMS_IOU = 0.25, 0.7
COLLECTED_TRACES_PER_SECOND = 1290


def trained(bench, name, *settings):
    """A model file. The same command finds its finished work again."""
    out = bench.folder / f"model-{name}"
    bench.command(*settings, "figures=false", "wandb.mode=disabled", f"out='{out}'")
    return out / "model.safetensors"


def survey_model(bench, network="sesm_yolo"):
    data = f"data.root='{bench.simulated(300)}'"
    return trained(bench, f"survey-{network}", f"model={network}", "budget=quick", data)


def _framed_as_the_peer(bench):
    source = trained(bench, "yolov8n-quick", *bench.training, "model=yolov8n", "budget=quick")
    framing = LetterboxFraming(size=SIZE, nms_iou=NMS_IOU)
    card = read_card(source).model_copy(
        update={"framing": framing, "threshold": CONFIDENCE, "image_size": (1005, 210)}
    )
    save_model(path := bench.folder / "letterbox.safetensors", load_weights(source, card), card)
    return path


def prediction(bench):
    model, (_, weights) = _framed_as_the_peer(bench), peer_training(bench)
    shared = {"folder": bench.images, "singles": SINGLES}
    plain = {"model": weights, "device": bench.device}
    in_pytorch, exported = {"PyTorch": plain, "PyTorch in batches": plain | {"batch": 8}}, {}
    for number, (name, settings) in enumerate(PEER_EXPORTS.items() if bench.device == "cpu" else ()):
        path = bench.peer("export", weights=weights, name=f"export{number}", imgsz=PEER_FRAME, **settings)
        exported[name] = plain | {"model": path, "imgsz": PEER_FRAME, "batch": settings.get("batch", 1)}
    out = "--out", bench.folder / "found", "--overwrite", "--device", bench.device
    rates = bench.in_turn(
        lambda: bench.ours("prediction_rates", models={"ours": model}, device=bench.device, **shared),
        lambda: bench.peer("prediction_rates", runs=in_pytorch | exported, **shared),
        lambda: {"command ours": FOLDER_IMAGES / bench.command("predict", model, bench.images, *out)},
        lambda: {
            "command PyTorch": FOLDER_IMAGES
            / seconds(lambda: bench.peer("predict_folder", folder=bench.images, **plain))
        },
    )
    ways = {
        "single": "One image at a time",
        "folder": "A folder of 500",
        "command": "That folder, start-up included",
    }
    for way, work in ways.items():
        for group, target in ((in_pytorch, 3), (exported, 1)):
            if tried := [name for name in group if f"{way} {name}" in rates]:
                best = max(tried, key=lambda name, way=way: median(rates[f"{way} {name}"]))
                yield row(
                    f"{work}, images/s; the peer's {best}",
                    rates[f"{way} ours"],
                    rates[f"{way} {best}"],
                    target,
                )


def own_prediction(bench):
    models = {
        name: trained(bench, name, *bench.training, f"model={name}", "budget=smoke", "budget.samples=8")
        for pair in PAIRS
        for name in pair[:2]
    }
    task = {"models": models, "folder": bench.images, "singles": 0, "device": bench.device, "images": 100}
    rates = bench.in_turn(lambda: bench.ours("prediction_rates", **task))
    for model, reference, target in PAIRS:
        work = f"Predicting with {model} against our {reference}, images/s"
        yield row(work, rates[f"folder {model}"], rates[f"folder {reference}"], target)


def preprocessing(bench):
    short = bench.raw_file or bench.survey(0.025)
    for name, path, repeats in (("a short file", short, 10), ("2 km", bench.survey(2), 1)):

        def both(path=path, repeats=repeats):
            ours, told = bench.ours("preprocessing_seconds", path=path, repeats=repeats)
            return {
                "ours": ours,
                "theirs": bench.peer("preprocessing_seconds", path=path, repeats=repeats, **told),
            }

        times = bench.in_turn(both)
        yield row(
            f"Reading and preprocessing {name}, s; ImpDAR", times["ours"], times["theirs"], 4, rates=False
        )


def survey(bench):
    sesm_yolo, gpr_net = survey_model(bench), survey_model(bench, "gpr_net")
    out = bench.folder / "found"

    def rate(model, km):
        elapsed = bench.command(
            "predict", model, bench.survey(km), "--out", out, "--overwrite", "--device", bench.device
        )
        return {"rate": json.loads((out / "summary.json").read_bytes())["sources"][0]["traces"] / elapsed}

    def first_use(model):
        shutil.rmtree(bench.folder / "graphs", ignore_errors=True)
        return rate(model, 2)

    for model, network in ((sesm_yolo, "SESM-YOLO"), (gpr_net, "GPR-Net")):
        for name, measure in {
            "2 km, a model's first use": partial(first_use, model),
            "2 km": partial(rate, model, 2),
            "20 km": partial(rate, model, 20),
        }.items():
            work = f"Survey to report, {network}, {name}, traces/s; the rate of collection"
            rates = bench.in_turn(measure)["rate"]
            yield row(work, rates, [COLLECTED_TRACES_PER_SECOND] * bench.repeats, 30)
