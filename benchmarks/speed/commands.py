"""The commands that have no peer."""

import shutil
import subprocess
import time

from benchmarks.speed.bench import figure, spread
from benchmarks.speed.prediction import survey_model
from benchmarks.workbench import PROGRAM


def quick_answers(bench):
    lines = {"--help": ["--help"], "info": ["info", bench.survey(2)], "A mistyped setting": ["sede=3"]}
    for name, arguments in lines.items():

        def measure(arguments=arguments):
            line, start = [PROGRAM[0], "-X", "importtime", *PROGRAM[1:], *arguments], time.perf_counter()
            imports = subprocess.run(line, capture_output=True, text=True).stderr.splitlines()
            return {
                "s": time.perf_counter() - start,
                "torch": any(text.endswith(" torch") for text in imports),
            }

        runs = bench.in_turn(measure)
        yield [
            f"{name}, s",
            spread(runs["s"]),
            "",
            "",
            f"no PyTorch: {'short' if any(runs['torch']) else 'met'}",
        ]


def other_commands(bench):
    """One run each, on a small input and a large one."""
    model, out = survey_model(bench), bench.folder / "scratch"
    lines = {}
    for images, km in ((100, 0.1), (1000, 2)):
        data, road = out / f"data{images}", out / f"road{km}"
        lines |= {
            f"simulate {images:,} scans": ["simulate", "--images", images, "--seed", 5, "--out", data],
            f"check {images:,} scans": ["check", data],
            f"evaluate on {images:,} scans": ["evaluate", model, data, "--split", "all"],
            f"simulate {km} km": ["simulate", "--survey-km", km, "--seed", 5, "--out", road],
            f"convert {km} km": ["convert", road / "survey.rd3", "--out", out / f"scans{km}"],
        }
    lines["report of one run"] = ["report", model.parent]
    shutil.rmtree(out, ignore_errors=True)
    for name, arguments in lines.items():
        yield figure(f"{name}, s", bench.command(*arguments))
    for km in (0.1, 2):
        task = {"model": model, "path": out / f"road{km}" / "survey.rd3"}
        _first_use, elapsed = (bench.ours("survey_call_seconds", **task) for _ in range(2))
        yield figure(f"Detector.load and predict on {km} km, s", elapsed)


def statistics(bench):
    """A sweep that starts from trained weights, so that its detections are like a real one's."""
    start = f"init='{survey_model(bench)}'", "budget=smoke", "budget.samples=8"
    for images in (300, 3000):
        out, data = bench.folder / f"sweep{images}", f"data.root='{bench.simulated(images)}'"
        rows = "recipe.learning_rate=0.0001,0.0002", "seed=0,1", "table.compare=map50_95"
        bench.command(*start, data, *rows, "figures=false", "wandb.mode=disabled", f"out='{out}'")
        work = f"4 runs on {images * 15 // 100} test scans, s"
        yield figure(f"The statistics of {work}", bench.ours("statistics_seconds", folder=out))
        yield figure(f"report of {work}", bench.command("report", out))
