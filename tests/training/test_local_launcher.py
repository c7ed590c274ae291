import csv
import signal
import subprocess
import sys
import time

import psutil
import pytest
import torch

from gpr_lightning.cli.expansion import expand
from gpr_lightning.cli.train import train
from gpr_lightning.sweeps.launchers import local

TINY = [
    "hydra/launcher=submitit_local", "model=yolov8n", "budget=smoke", "budget.samples=4",
    "recipe.batch_size=2", "recipe.crop=[128,64]", "trainer.accelerator=cpu", "wandb.mode=disabled",
    "figures=false",
]  # fmt: skip


@pytest.mark.parametrize(
    ("visible", "settings", "gpus", "threads"),
    [
        ("4,5,GPU-a,7", [], ["4", "5", "GPU-a", "7"], "3"),
        ("4,5,GPU-a,7", ["trainer.devices=2"], ["4,5", "GPU-a,7"], "3"),
        ("4,5,GPU-a,7", ["hydra.launcher.array_parallelism=1"], ["4"], "12"),
        ("4,5", ["hydra.launcher.gpus_per_node=0"], [""] * 6, "2"),
        ("", ["hydra.launcher.cpus_per_task=4"], [""] * 3, "4"),
    ],
)
def test_jobs_get_their_own_gpus_and_a_share_of_the_cores(monkeypatch, visible, settings, gpus, threads):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(visible.split(",")) if visible else 0)
    monkeypatch.setattr(local, "usable_cores", lambda: 12)
    request = expand(["hydra/launcher=submitit_local", *settings])
    slots = local.share_machine(request.launcher, request.jobs[0].settings.trainer, jobs=6)
    assert [slot["CUDA_VISIBLE_DEVICES"] for slot in slots] == gpus
    assert {slot["OMP_NUM_THREADS"] for slot in slots} == {threads}


def start_two_workers(line):
    """The command's process, and all that it has started once two jobs run at the same time."""
    process = psutil.Popen([sys.executable, "-m", "gpr_lightning", *line], stdout=subprocess.DEVNULL)
    while len(family := process.children(recursive=True)) < 4:  # with submitit's controller and its task
        assert process.poll() is None
        time.sleep(0.1)
    return process, family


def test_folds_run_side_by_side_and_get_their_table_without_the_shell(
    simulated_data, tmp_path, capsys, all_end
):
    line = [*TINY, "data.folds=2", "hydra.launcher.array_parallelism=2"]
    line += [f"data.root={simulated_data}", f"out={tmp_path}"]
    process, family = start_two_workers(line)
    for member in (process, *family):
        member.send_signal(signal.SIGHUP)
    assert process.wait() == -signal.SIGHUP
    train([*line, "hydra.launcher.wait=false"])
    assert "still queued or running" in capsys.readouterr().out

    all_end(family, seconds=600)
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["done", "done"]
    for fold in (0, 1):
        assert (tmp_path / f"yolov8n/seed0-fold{fold}/log.txt").read_text().count("10 test") == 1


def test_ctrl_c_stops_the_jobs(simulated_data, tmp_path, all_end):
    line = [*TINY, "seed=0,1", "hydra.launcher.array_parallelism=2", "budget.passes=100000"]
    process, family = start_two_workers([*line, f"data.root={simulated_data}", f"out={tmp_path}"])
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    all_end(family)
    assert not list(tmp_path.rglob("error.txt"))
