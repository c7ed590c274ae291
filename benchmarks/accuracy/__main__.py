"""GPR-Net and the tuned peer on two public datasets. `make accuracy` runs this.

Each run takes one core. A finished one is kept in the work folder, so the same command goes on where it
stopped.
"""

import argparse
import csv
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.accuracy.cases import runs
from benchmarks.accuracy.measuring import Trial
from benchmarks.accuracy.table import OURS, table
from gpr_lightning.machine import usable_threads


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder above p-gpr and cavities")
    parser.add_argument("--peer", type=Path, default=Path(".venv-peer/bin/python"), help="the peer's Python")
    parser.add_argument("--jobs", type=int, default=usable_threads(), help="runs side by side")
    parser.add_argument("--out", type=Path, default=Path("runs/accuracy"), help="the work folder")
    options = parser.parse_args()
    data, out = options.data.resolve(), options.out.resolve()
    if missing := [name for name in ("p-gpr", "cavities") if not (data / name).is_dir()]:
        parser.error(f"{data} has no folder {missing[0]}")

    trials = [
        Trial(out / run.case / run.model / run.part, options.peer.absolute(), 1, run)
        for run in runs(data / "p-gpr", data / "cavities", out / "data", OURS)
    ]
    for trial in trials:
        trial.prepare()
    with ThreadPoolExecutor(options.jobs) as pool:
        rows = list(pool.map(measured, trials))

    with (out / "results.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    (out / "table.md").write_text(text := table(rows))
    print(f"\n{text}\nThe table and each run's figures are in {out}.")


def measured(trial):
    try:
        figures = {name: round(value, 4) for name, value in trial.measure().items()}
    except subprocess.CalledProcessError:
        sys.exit(f"A run failed. The cause ends {trial.folder / 'log.txt'}.")
    run = trial.spec
    print(f"{run.case}, {run.model}, {run.part}: mAP@0.5 {figures['map50']:.3f}", flush=True)
    return {"case": run.case, "model": run.model, "part": run.part} | figures


if __name__ == "__main__":
    main()
