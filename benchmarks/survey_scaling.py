"""Peak memory and time of `predict` on simulated surveys of 2 and 20 km, each in a process of its own.

    python benchmarks/survey_scaling.py MODEL FOLDER

MODEL is a model.safetensors or its export, trained on simulated interlayer data. FOLDER keeps the surveys
(570 MB) and the reports. Wall time means something only on an idle machine.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

PROGRAM = [sys.executable, "-m", "gpr_lightning"]
SEED = 3


def measure(model: Path, folder: Path, km: int) -> dict[str, float]:
    survey, out = folder / f"road-{km}km" / "survey.rd3", folder / f"found-{km}km"
    if not survey.exists():
        simulate = ["simulate", "--survey-km", str(km), "--seed", str(SEED), "--out", survey.parent]
        subprocess.run([*PROGRAM, *simulate], check=True)
    started = time.perf_counter()
    process = subprocess.Popen([*PROGRAM, "predict", model, survey, "--out", out, "--overwrite"])
    _, process.returncode, usage = os.wait4(process.pid, 0)
    wall_s, cpu_s = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    if process.returncode:
        sys.exit("predict failed")
    traces = json.loads((out / "summary.json").read_bytes())["sources"][0]["traces"]
    return {
        "peak memory, MB": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024),
        "CPU time, s": cpu_s,
        "wall time, s": wall_s,
        "traces per CPU second": traces / cpu_s,
        "traces per wall second": traces / wall_s,
        "report.html, MB": (out / "report.html").stat().st_size / 1e6,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    short, long = (measure(arguments.model, arguments.folder, km) for km in (2, 20))
    print(f"{'':<24}{'2 km':>10}{'20 km':>10}{'ratio':>8}")
    for name in short:
        print(f"{name:<24}{short[name]:>10,.1f}{long[name]:>10,.1f}{long[name] / short[name]:>8.2f}")


if __name__ == "__main__":
    main()
