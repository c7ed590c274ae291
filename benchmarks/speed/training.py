"""Training: images a second, the time to the peer's accuracy, and a job's fixed cost."""

import re
import shutil
import subprocess
import time
from statistics import median

import numpy as np

from benchmarks.speed.bench import row, spread
from benchmarks.workbench import PROGRAM, peer_detections
from gpr_lightning.cli.expansion import expand
from gpr_lightning.evaluation.scores import score

BATCH = 8
PEER_SETTINGS = {"defaults": {}, "quickest": {"cache": "ram", "mosaic": 0.0}}
PEER_TUNED = {"rect": True, "batch": 8, "nbs": 8, "scale": 0.25}
BUDGETS = (800, 1200, 1600, 2000, 2400, 3200, 4000, 4800, 6400, 9600)
PAIRS = (("sesm_yolo", "yolov8n", 0.8), ("oem_hwnet", "yolov5s", 0.75))
JOBS_IN_A_TABLE = 8


def timed_run(bench, steps, *settings):
    return {"settings": [*bench.training, *settings], "steps": steps if bench.device == "cpu" else 150}


def training_rate(bench):
    ours, theirs = {}, {}
    for size, steps in ((256, 30), (640, 6)):
        same = f"recipe.crop=[{size},{size}]", f"recipe.batch_size={BATCH}"
        run = ours[f"{size}"] = timed_run(bench, steps, "model=yolov8n", *same)
        for name, settings in PEER_SETTINGS.items():
            shared = {"data": bench.peer_data, "imgsz": size, "batch": BATCH, "device": bench.device}
            theirs[f"{size} {name}"] = settings | shared | {"steps": run["steps"]}
    rates = bench.in_turn(
        lambda: bench.ours("training_rates", runs=ours), lambda: bench.peer("training_rates", runs=theirs)
    )
    target = 2 if bench.device == "cpu" else 3
    for size in ours:
        for name in PEER_SETTINGS:
            work = f"Training at {size} × {size}, images/s; the peer's {name}"
            yield row(work, rates[size], rates[f"{size} {name}"], target)
    if bench.device != "cpu":
        runs = {
            "compiled": timed_run(bench, 0, "model=yolov8n", "recipe.crop=[256,256]", "trainer.compile=true")
        }
        compiled = bench.ours("training_rates", runs=runs)["compiled"]
        yield row(
            "At 256 × 256 with trainer.compile=true", [compiled], [median(rates["256 quickest"])], target
        )


def peer_training(bench):
    """The tuned peer's result, and the path of its weights."""
    weights, images = bench.folder / "peer.pt", bench.peer_images("val")
    settings = PEER_TUNED | {"data": bench.peer_data, "device": bench.device, "minutes": bench.peer_minutes}
    return bench.remembered(
        "peer", lambda: bench.peer("train_for", weights=weights, images=images, **settings)
    ), weights


def _seconds_and_map50(bench, samples, seed):
    """From the command to the line with its one validation."""
    out = bench.folder / f"race-{samples}-{seed}"
    shutil.rmtree(out, ignore_errors=True)
    budget = "budget=quick", f"budget.samples={samples}", "budget.validations=1"
    line = [
        *PROGRAM,
        *bench.training,
        "model=yolov8n",
        *budget,
        f"seed={seed}",
        "figures=false",
        f"out='{out}'",
    ]
    start = time.perf_counter()
    with subprocess.Popen(line, env=bench.environment, stdout=subprocess.PIPE, text=True) as process:
        (result,) = [
            (time.perf_counter() - start, float(match[1]))
            for printed in process.stdout
            if (match := re.search(r"val mAP@0.5 (\S+)", printed))
        ]
    return result


def time_to_accuracy(bench):
    peer, _ = peer_training(bench)
    found = peer_detections(peer)
    goal = max(
        score(found, bench.dataset.splits["val"], bench.dataset.class_names, None)["map50"], peer["own_map50"]
    )
    work = f"Seconds to the peer's val mAP@0.5 of {goal:.3f} ({peer['epochs']} epochs)"
    for samples in BUDGETS:
        runs = []
        while len(runs) < bench.repeats and all(map50 >= goal for _, map50 in runs):
            runs.append(_seconds_and_map50(bench, samples, seed=len(runs)))
        times, scores = zip(*runs, strict=True)
        if min(scores) >= goal:
            work += f"; ours {spread(scores)} after {samples:,} samples"
            yield row(work, times, [60 * bench.peer_minutes] * len(runs), 10, rates=False)
            return
    yield [work, f"not reached in {samples:,} samples", "", "", "10: short"]


def _own_rates(bench):
    runs = {name: timed_run(bench, 15, f"model={name}") for pair in PAIRS for name in pair[:2]}
    return bench.remembered(
        "own-rates", lambda: bench.in_turn(lambda: bench.ours("training_rates", runs=runs))
    )


def own_training(bench):
    rates = _own_rates(bench)
    for model, reference, target in PAIRS:
        yield row(
            f"Training {model} against our {reference}, images/s", rates[model], rates[reference], target
        )


def fixed_cost(bench):
    """A sweep of one-step jobs is all fixed cost. YOLOv8n trains quickest, so its share is the largest."""
    out, seeds = bench.folder / "fixed-cost", ",".join(map(str, range(JOBS_IN_A_TABLE)))
    settings = [*bench.training, "model=yolov8n", "budget=quick"]
    budget = expand(settings).jobs[0].settings.budget

    def sweep():
        shutil.rmtree(out, ignore_errors=True)
        few = f"budget.samples={BATCH * budget.validations}"
        return {"job": bench.command(*settings, few, f"seed={seeds}", f"out='{out}'") / JOBS_IN_A_TABLE}

    fixed = np.array(bench.in_turn(sweep)["job"])
    whole = fixed + (budget.samples - BATCH * budget.validations) / median(_own_rates(bench)["yolov8n"])
    verdict = f"under 0.15: {'met' if median(fixed / whole) < 0.15 else 'short'}"
    yield [
        "Fixed cost of a job against a quick run, s",
        spread(fixed),
        spread(whole),
        spread(fixed / whole),
        verdict,
    ]
