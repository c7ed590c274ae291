"""Us and the peers in turn, on the same data with the same threads. `make bench` runs this.

A finished part is kept in the work folder, so the same command goes on where it stopped.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import torch

from benchmarks.speed.agreement import agreement
from benchmarks.speed.bench import Bench
from benchmarks.speed.commands import other_commands, quick_answers, statistics
from benchmarks.speed.networks import every_network
from benchmarks.speed.prediction import own_prediction, prediction, preprocessing, survey
from benchmarks.speed.training import fixed_cost, own_training, time_to_accuracy, training_rate
from gpr_lightning.machine import usable_threads

ON_THE_CPU = (
    training_rate, time_to_accuracy, prediction, own_training, own_prediction,
    preprocessing, survey, quick_answers, fixed_cost, other_commands, statistics, every_network,
)  # fmt: skip
ON_A_GPU = (agreement, training_rate, prediction, own_training, own_prediction)
PARTS = {part.__name__: part for part in (*ON_THE_CPU, *ON_A_GPU)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"by default all that suit the device: {', '.join(PARTS)}")
    parser.add_argument("--peer", type=Path, default=Path(".venv-peer/bin/python"), help="the peers' Python")
    parser.add_argument("--data", type=Path, help="a labelled folder; by default simulated scans")
    parser.add_argument("--raw-file", type=Path, help="a short MALA file; by default a simulated one")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peer-minutes", type=float, default=10, help="how long the tuned peer trains")
    parser.add_argument("--out", type=Path, help="the work folder; by default under runs/")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if options.device == "cuda" and not torch.cuda.is_available():
        sys.exit("PyTorch sees no GPU. `make bench` measures the CPU.")

    data, raw_file = (path and path.resolve() for path in (options.data, options.raw_file))
    data_name = data.name if data else "simulated"
    folder = (options.out or Path("runs") / f"bench-{options.device}-{data_name}").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["GPR_LIGHTNING_CACHE"] = str(folder)
    choices = data, options.device, options.repeats, options.peer_minutes, raw_file
    bench = Bench(folder, options.peer.absolute(), usable_threads(), *choices)

    cpu = torch.cpu.get_capabilities()["cpu_name"], torch.backends.cpu.get_cpu_capability()
    bf16 = "with" if torch.cpu._is_avx512_bf16_supported() else "without"
    gpu = f"{torch.cuda.get_device_name()}; " if options.device == "cuda" else ""
    print(f"{gpu}{', '.join(cpu)}, {bf16} bfloat16, {usable_threads()} threads. Data: {data_name}.")
    print(f"Median (range) of {options.repeats} runs. To measure afresh, delete {folder}.\n")
    print("| Work | Ours | Compared with | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    for part in [PARTS[name] for name in options.parts] or (
        ON_THE_CPU if options.device == "cpu" else ON_A_GPU
    ):
        try:
            lines = bench.remembered(part.__name__, lambda part=part: list(part(bench)))
        except subprocess.CalledProcessError:
            sys.exit(f"{part.__name__} failed. The cause ends {folder / 'log.txt'}.")
        print("\n".join(f"| {' | '.join(line)} |" for line in lines), flush=True)


if __name__ == "__main__":
    main()
