"""The Slurm launcher against stand-ins for sbatch and squeue, which only keep a queue in a folder."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from gpr_lightning.cli.train import train
from gpr_lightning.errors import UserError

SBATCH = """#!/bin/sh
grep -q partition=closed "$1" && echo "invalid partition" >&2 && exit 1
id=$(($(ls "$QUEUE" | wc -l) + 1))
cp "$1" "$QUEUE/$id"
echo "Submitted batch job $id"
"""
SQUEUE = """#!/bin/sh
for last; do :; done
grep -rl -e "--job-name=${last#--name=}$" "$QUEUE"
exit 0
"""


@pytest.fixture
def queue(tmp_path, monkeypatch):
    for name in ("bin", "queue"):
        (tmp_path / name).mkdir()
    for name, script in (("sbatch", SBATCH), ("squeue", SQUEUE), ("srun", "#!/bin/sh\nexit 1\n")):
        (tmp_path / "bin" / name).write_text(script)
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("QUEUE", str(tmp_path / "queue"))
    monkeypatch.setenv("PYTHONSAFEPATH", "1")  # submitting sets it, and this way it is undone
    return tmp_path / "queue"


@pytest.fixture
def submit(simulated_data, tmp_path):
    line = [
        "hydra/launcher=submitit_slurm",
        "hydra.launcher.wait=false",
        "wandb.mode=disabled",
        "figures=false",
    ]
    return lambda *more: train([*line, f"data.root={simulated_data}", f"out={tmp_path / 'out'}", *more])


def options(script):
    lines = [line for line in script.read_text().splitlines() if line.startswith("#SBATCH")]
    return dict(shlex.split(line)[1].removeprefix("--").partition("=")[::2] for line in lines)


def test_a_sweep_becomes_an_array_and_a_job_that_builds_the_table(queue, submit, tmp_path):
    launcher = ["nodes=2", "gpus_per_node=4", "partition=gpu", "report_partition=cpu", "mem_gb=1.5"]
    launcher += ["array_parallelism=2", "additional_parameters.mail_type=END"]
    submit("seed=0,1,2", *(f"hydra.launcher.{setting}" for setting in launcher))
    array, table = options(queue / "1"), options(queue / "2")
    assert array.items() >= {
        "array": "0-2%2", "nodes": "2", "ntasks-per-node": "4", "gpus-per-node": "4", "partition": "gpu",
        "mem": "1536M", "requeue": "", "mail-type": "END",
    }.items()  # fmt: skip
    assert table.items() >= {"dependency": "afterany:1", "partition": "cpu", "nodes": "1"}.items()
    assert "gpus-per-node" not in table

    # The table's job, run as Slurm would run it after the others were cancelled.
    words = shlex.split((queue / "2").read_text().splitlines()[-1])
    slurm = {"SUBMITIT_EXECUTOR": "slurm", "SLURM_JOB_ID": "2"}
    subprocess.run(words[words.index("-u") - 1 :], env=os.environ | slurm, check=True, capture_output=True)
    assert (tmp_path / "out/results.csv").read_text().count("pending") == 3


def test_queued_jobs_are_not_doubled_and_lost_ones_are_queued_again(queue, submit, tmp_path, capsys):
    submit("seed=0,1,2")
    submit("seed=0,1,2")
    assert "still queued or running" in capsys.readouterr().out
    with pytest.raises(UserError, match="differs in"):
        submit("seed=0,1,2", "budget=quick")
    assert len(list(queue.iterdir())) == 2

    for job in queue.iterdir():
        job.write_text("")
    (tmp_path / "out/gpr_net/seed1/metrics.json").write_text("{}")
    submit("seed=0,1,2")
    (name,) = {options(queue / job)["job-name"] for job in "34"}
    record = json.loads(Path(tmp_path, "out/launches", name, "launch.json").read_bytes())
    assert record["jobs"] == ["gpr_net/seed0", "gpr_net/seed2"]


def test_a_refusal_is_passed_on_and_a_silent_slurm_is_not_taken_for_an_empty_one(queue, submit, tmp_path):
    with pytest.raises(UserError, match="invalid partition"):
        submit("hydra.launcher.partition=closed")
    submit()
    (tmp_path / "bin/squeue").write_text("#!/bin/sh\necho 'no controller' >&2\nexit 1\n")
    with pytest.raises(UserError, match="no controller"):
        submit()
    assert len(list(queue.iterdir())) == 1
