"""Kill a small sweep again and again, and compare what it ends in with an unbroken one.

    python benchmarks/kill_and_resume.py NEW_FOLDER [--kills 20] [--seed 0] [SETTING ...]

Signals go only to the command started here and to its descendants.
"""

import argparse
import itertools
import json
import random
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from safetensors.numpy import load_file

VALIDATIONS = 12
SWEEP = [
    "model=yolov8n", "model.scsa=false,true", "data.images=20", "budget=smoke", "budget.samples=240",
    f"budget.validations={VALIDATIONS}", "recipe.batch_size=4", "recipe.crop=[128,64]",
    "trainer.accelerator=cpu", "figures=false",
]  # fmt: skip
WAYS = ("SIGKILL to all", "SIGKILL to the launcher", "SIGINT to the launcher", "SIGINT to all")
# The share of kills that wait for each moment. The others come in training, after a random delay.
WHILE_STARTING, WHILE_WRITING = 0.2, 0.3
SECONDS_TO_END = 30


class Pace(NamedTuple):
    """Seconds, as measured on the unbroken sweep."""

    start: float
    round: float


def start(out: Path, settings: list[str]) -> psutil.Popen:
    with out.with_suffix(".log").open("ab") as log:
        return psutil.Popen(
            [sys.executable, "-m", "gpr_lightning", *SWEEP, *settings, f"out={out}"],
            stdout=log,
            stderr=log,
            # A shell makes its background commands ignore SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )


def finish(process: psutil.Popen, out: Path) -> None:
    if process.wait():
        sys.exit(f"The sweep failed. See {out.with_suffix('.log')}")


def wait_for_moment(process: psutil.Popen, out: Path, pace: Pace, chance: random.Random) -> str:
    """Return at the moment to strike, with its name."""
    began, draw = time.time_ns(), chance.random()

    def wait_until_written(name: str) -> None:
        while process.poll() is None:
            with suppress(FileNotFoundError):
                if any(path.stat().st_mtime_ns > began for path in out.glob(f"*/seed0/{name}")):
                    return
            time.sleep(0.005)

    if draw < WHILE_STARTING:
        time.sleep(chance.uniform(0, pace.start))
        return "starting"
    if draw < WHILE_STARTING + WHILE_WRITING:
        wait_until_written("resume.ckpt.partial")
        return "writing"
    wait_until_written("resume.ckpt")
    time.sleep(chance.uniform(0, 2 * pace.round))
    return "training"


def strike(process: psutil.Popen, way: str, family: list[psutil.Process]) -> None:
    for member in [process, *family] if way.endswith("all") else [process]:
        with suppress(psutil.NoSuchProcess):
            member.send_signal(getattr(signal, way.split()[0]))


def survivors(family: list[psutil.Process]) -> list[psutil.Process]:
    def lives(member: psutil.Process) -> bool:
        with suppress(psutil.NoSuchProcess):
            return member.is_running() and member.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + SECONDS_TO_END
    while any(map(lives, family)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(lives, family))


def outcome(job: Path) -> dict[str, object]:
    metrics = json.loads((job / "metrics.json").read_bytes())
    return {
        "weights": {name: value.tobytes() for name, value in load_file(job / "model.safetensors").items()},
        "figures": [metrics["val"], metrics["test"]],
        "history": (job / "history.csv").read_text(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_intermixed_args()
    options.folder.mkdir(parents=True)
    clean, chance, began = options.folder / "clean", random.Random(options.seed), time.monotonic()
    finish(start(clean, options.settings), clean)
    training = [json.loads(path.read_bytes())["train_seconds"] for path in clean.glob("*/*/metrics.json")]
    pace = Pace((time.monotonic() - began - sum(training)) / len(training), max(training) / VALIDATIONS)

    faults, sweeps, kills = [], [options.folder / "broken0"], 0
    while kills < options.kills:
        out, way = sweeps[-1], WAYS[kills % len(WAYS)]
        process = start(out, options.settings)
        moment = wait_for_moment(process, out, pace, chance)
        if process.poll() is not None:  # it got through, so the other kills go to a new one
            finish(process, out)
            sweeps.append(options.folder / f"broken{len(sweeps)}")
            continue
        family, kills = process.children(recursive=True), kills + 1
        strike(process, way, family)
        code, orphans = process.wait(), survivors(family)
        torn = ", a partial file is left" if any(out.rglob("*.partial")) else ""
        print(f"{kills:2}. {way} while {moment}: code {code}, {len(family)} descendants{torn}", flush=True)
        for orphan in orphans:
            faults.append(f"kill {kills} left {orphan}")
            orphan.kill()
    finish(start(sweeps[-1], options.settings), sweeps[-1])

    for job, out in itertools.product(sorted(clean.glob("*/seed0")), sweeps):
        twin = out / job.relative_to(clean)
        expected, found = outcome(job), outcome(twin)
        faults += [f"{twin} differs in {name}" for name in expected if expected[name] != found[name]]
        print(f"{twin}: mAP@0.5 on val and test", [split["map50"] for split in found["figures"]])
    faults += [f"{path} is left over" for path in options.folder.rglob("*.partial")]
    print("\n".join(faults) or "Weights, figures and history are identical, and no process was left.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
