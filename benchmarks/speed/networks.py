"""Every network that `model=` offers, one run each."""

from importlib.resources import files

from benchmarks.speed.bench import figure
from benchmarks.speed.training import timed_run

STEPS, IMAGES = 3, 12


def every_network(bench):
    names = sorted(
        path.name.removesuffix(".yaml") for path in files("gpr_lightning.conf").joinpath("model").iterdir()
    )
    runs = {name: timed_run(bench, STEPS, f"model={name}") for name in names}
    models = {name: str(bench.folder / f"untrained-{name}.safetensors") for name in names}
    bench.ours("untrained_models", runs={models[name]: run["settings"] for name, run in runs.items()})
    training = bench.ours("training_rates", runs=runs)
    task = {"folder": bench.images, "singles": 0, "device": bench.device, "images": IMAGES}
    predicting = bench.ours("prediction_rates", models=models, **task)
    for name in names:
        yield figure(f"Training {name}, crops/s", training[name])
        yield figure(f"Predicting with {name}, images/s", predicting[f"folder {name}"])
