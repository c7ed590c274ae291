"""Kill a small sweep again and again, and compare what it ends in with an unbroken one.

    python benchmarks/kill_and_resume.py NEW_FOLDER [--kills 20] [--seed 0] [SETTING ...]

Signals go only to the command started here and to its descendants.
"""

import argparse
import json
import random
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from safetensors.numpy import load_file

SWEEP = [
    "model=yolov8n", "model.scsa=false,true", "data.images=20", "budget=smoke", "budget.samples=240",
    "budget.validations=12", "recipe.batch_size=4", "recipe.crop=[128,64]", "trainer.accelerator=cpu",
    "figures=false",
]  # fmt: skip
WAYS = ("SIGKILL to all", "SIGKILL to the launcher", "SIGINT to the launcher", "SIGINT to all")
# The share of kills that wait for each moment. The others come in training, after a random delay.
WHILE_STARTING, WHILE_WRITING = 0.2, 0.3
SECONDS_TO_END = 30


def start(out: Path, settings: list[str]) -> psutil.Popen:
    with out.with_suffix(".log").open("ab") as log:
        return psutil.Popen(
            [sys.executable, "-m", "gpr_lightning", *SWEEP, *settings, f"out={out}"],
            stdout=log,
            stderr=log,
            # A shell makes its background commands ignore SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )


def wait_for_moment(process: psutil.Popen, out: Path, chance: random.Random) -> str:
    """Return at the moment to strike, with its name."""
    began, draw = time.time_ns(), chance.random()

    def wait_until_written(name: str) -> None:
        while process.poll() is None:
            with suppress(FileNotFoundError):
                if any(path.stat().st_mtime_ns > began for path in out.glob(f"*/seed0/{name}")):
                    return
            time.sleep(0.005)

    if draw < WHILE_STARTING:
        time.sleep(chance.uniform(0.5, 10))
        return "starting"
    if draw < WHILE_STARTING + WHILE_WRITING:
        wait_until_written("resume.ckpt.partial")
        return "writing"
    wait_until_written("resume.ckpt")
    time.sleep(chance.uniform(0, 2))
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
    clean, broken, chance = options.folder / "clean", options.folder / "broken", random.Random(options.seed)

    faults = []
    for number in range(options.kills):
        process, way = start(broken, options.settings), WAYS[number % len(WAYS)]
        moment = wait_for_moment(process, broken, chance)
        if process.poll() is not None:
            faults.append(f"the sweep ended with code {process.returncode} after only {number} kills")
            break
        family = process.children(recursive=True)
        strike(process, way, family)
        code, orphans = process.wait(), survivors(family)
        torn = ", a partial file is left" if any(broken.rglob("*.partial")) else ""
        print(
            f"{number + 1:2}. {way} while {moment}: code {code}, {len(family)} descendants{torn}", flush=True
        )
        faults += [f"kill {number + 1} left {orphan}" for orphan in orphans]
        for orphan in orphans:
            orphan.kill()

    for out in (broken, clean):
        if start(out, options.settings).wait():
            sys.exit(f"The sweep failed. See {out.with_suffix('.log')}")
    for job in sorted(clean.glob("*/seed0")):
        expected, found = outcome(job), outcome(broken / job.relative_to(clean))
        faults += [
            f"{job.parent.name} differs in {name}" for name in expected if expected[name] != found[name]
        ]
        print(f"{job.parent.name}: mAP@0.5 on val and test", [split["map50"] for split in found["figures"]])
    faults += [f"{path} is left over" for path in broken.rglob("*.partial")]
    print("\n".join(faults) or "Weights, figures and history are identical, and no process was left.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
