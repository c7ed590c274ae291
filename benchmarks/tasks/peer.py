"""What the peers are timed on. It runs in their environment: peer.py TASK ARGUMENTS_AS_JSON"""

import contextlib
import os
import shutil
from pathlib import Path

from timing import StepClock, answer, seconds

os.environ.update(
    YOLO_OFFLINE="1",
    YOLO_AUTOINSTALL="false",
    YOLO_VERBOSE="false",
    YOLO_CONFIG_DIR=str(Path.cwd()),
    OPENVINO_TELEMETRY_OPTOUT="1",
    ORT_DISABLE_TELEMETRY="1",
)


def _use_every_thread(*_):
    """Left alone, it takes one thread fewer than we do."""
    import torch

    torch.set_num_threads(int(os.environ["OMP_NUM_THREADS"]))


def _yolo(source="yolov8n.yaml"):
    from ultralytics import YOLO, settings

    settings.update(sync=False)
    if not source.endswith(".yaml") and not Path(source).exists():
        raise FileNotFoundError(source)  # or it would look for a download
    model = YOLO(source, task="detect")
    for event in ("on_train_start", "on_predict_start"):
        model.add_callback(event, _use_every_thread)
    return model


def _train(model, **settings):
    model.train(
        pretrained=False, plots=False, project=str(Path.cwd()), name="peer", exist_ok=True, **settings
    )


def training_rates(runs):
    """Images a second for each run, which is its settings and the `steps` to time."""
    rates = {}
    for name, settings in runs.items():
        model, clock = _yolo(), StepClock(settings.pop("steps"))
        model.add_callback("on_train_batch_end", clock.tick)
        with contextlib.suppress(StepClock.Done):
            # For so long a run it may choose an optimiser that crawls without bfloat16.
            _train(model, val=False, epochs=1000, optimizer="AdamW", **settings)
        rates[name] = settings["batch"] * clock.steps_per_second()
    return rates


def train_for(minutes, weights, images, network="yolov8n.yaml", **settings):
    """Keeps the best weights, and gives the peer's own validation mAP@0.5 and its boxes in `images`."""
    model = _yolo(network)
    _train(model, time=minutes / 60, **settings)
    shutil.copy(model.trainer.best, weights)
    trained = _yolo(weights)
    found = [
        trained.predict(image, conf=0.001, device=settings["device"])[0].boxes.data.tolist()
        for image in images
    ]
    return {
        "own_map50": model.trainer.metrics["metrics/mAP50(B)"],
        "epochs": model.trainer.epoch + 1,
        "boxes": found,
    }


def export(weights, name, **settings):
    """The export's path."""
    return str(_yolo(shutil.copy(weights, f"{name}.pt")).export(**settings))


def prediction_rates(runs, folder, singles):
    """Images a second for each run, which is a `model` and its settings."""
    files, rates = sorted(map(str, Path(folder).iterdir())), {}
    for name, settings in runs.items():
        model = _yolo(settings.pop("model"))

        def predict(source, model=model, settings=settings):
            for _ in model.predict(source, stream=True, **settings):
                pass

        predict(files[0])
        rates[f"folder {name}"] = len(files) / seconds(predict, folder)
        if settings.get("batch", 1) == 1:
            rates[f"single {name}"] = singles / sum(seconds(predict, file) for file in files[:singles])
    return rates


def predict_folder(model, folder, **settings):
    """All that a script must do for a folder's boxes. The caller times the process."""
    return sum(len(result.boxes) for result in _yolo(model).predict(folder, stream=True, **settings))


def preprocessing_seconds(path, surface, low_mhz, high_mhz, repeats):
    from impdar.lib.load import load

    def run():
        (data,) = load("ramac", [path])
        data.data = data.data.astype(float)  # it would keep the file's integers, which its gain refuses
        data.crop(surface)
        data.vertical_band_pass(low_mhz, high_mhz)
        data.horizontalfilt(0, data.tnum)
        data.trig = 0
        data.rangegain(0.1)

    return min(seconds(run) for _ in range(repeats))


if __name__ == "__main__":
    answer(globals())
