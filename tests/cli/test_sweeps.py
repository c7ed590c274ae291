import csv
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from gpr_lightning.errors import UserError
from gpr_lightning.sweeps.identity import claim, locked

REPOSITORY = Path(__file__).parents[2]
TINY = ["budget=smoke", "budget.samples=8", "recipe.batch_size=2", "recipe.crop=[128,64]", "figures=false"]


def statuses(out):
    rows = csv.DictReader((out / "results.csv").read_text().splitlines())
    return [(row["variant"], row["status"]) for row in rows]


def test_a_failed_job_is_recorded_and_the_rest_run(command, tmp_path):
    line = [*TINY, "model=yolov8n", "data.images=20", "recipe.learning_rate=1e30,0.003"]
    first = command(*line, cwd=tmp_path, code=1)
    (out,) = (tmp_path / "runs").iterdir()
    assert statuses(out) == [("learning_rate_1e_30", "failed"), ("learning_rate_0_003", "done")]
    assert "stopped being finite" in (out / "learning_rate_1e_30/seed0/error.txt").read_text()
    assert (out / "table.md").read_text() in first.stdout
    assert "(failed)" in first.stdout
    assert "SIMULATED" in (out / "table.tex").read_text()
    for log in out.glob("*/seed0/wandb/offline-run-*/*.wandb"):
        assert out.name.encode() in log.read_bytes()  # the group
    assert len(list(out.glob("*/seed0/wandb/offline-run-*"))) == 2

    again = command(*line, "wandb.mode=disabled", cwd=tmp_path, code=1)
    assert list((tmp_path / "runs").iterdir()) == [out]
    assert (again.stdout.count("already done"), again.stdout.count("recipe   strip")) == (1, 1)


def test_a_bad_label_stops_the_command_before_any_work(command, simulated_data, tmp_path):
    data = shutil.copytree(simulated_data, tmp_path / "data")
    label = min(data.glob("train/labels/*.txt"))
    label.write_text("0 0.5 0.5 0.1 0.1\n0 0.5 0.5 wide 0.1\n")
    result = command("+experiment=ablation_oem", f"data.root={data}", cwd=tmp_path, code=1)
    assert f"{label.name}, line 2" in result.stderr
    assert not (tmp_path / "runs").exists()


def test_a_folder_with_other_files_or_another_launch_is_refused(tmp_path):
    with locked(tmp_path / "out"), pytest.raises(UserError, match="Another launch"), locked(tmp_path / "out"):
        pass
    with pytest.raises(UserError, match="holds other files"), locked(tmp_path):
        pass


def test_a_folder_changes_owner_only_while_it_holds_no_work(tmp_path):
    claim(tmp_path, {"data": "a"})
    claim(tmp_path, {"data": "b"})
    claim(tmp_path / "row/seed0", {"data": "b"})
    (tmp_path / "row/seed0/resume.ckpt").touch()
    with pytest.raises(UserError, match="differs in: data"):
        claim(tmp_path, {"data": "a"})


def test_simulate_does_not_write_over_files(command, tmp_path):
    command("simulate", "--out", tmp_path, "--scene", "crack_cavity", "--images", 10)
    assert len(list(tmp_path.glob("*/images/*.png"))) == 10
    assert "already holds files" in command("simulate", "--out", tmp_path, code=1).stderr


def test_the_wheel_runs_a_sweep_outside_the_checkout(command, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("src", "conf"):
        shutil.copytree(
            REPOSITORY / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info")
        )
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / file, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    for shipped, folder in (
        (site / "gpr_lightning", "src/gpr_lightning"),
        (site / "gpr_lightning/conf", "conf"),
    ):
        files = [path.relative_to(source / folder) for path in (source / folder).rglob("*.*")]
        assert [file for file in files if not (shipped / file).exists()] == []

    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = "import gpr_lightning.conf as conf; print(conf.__file__)"
    assert subprocess.check_output([sys.executable, "-c", where], text=True, **options).startswith(str(site))
    paper = ["recipe=paper", "recipe.epochs=2", "recipe.image_size=128", "wandb.mode=disabled"]
    command(*paper, "model=oem_hwnet,sesm_yolo", "data.images=20", "out=sweep", **options)
    assert statuses(tmp_path / "sweep") == [("oem_hwnet", "done"), ("sesm_yolo", "done")]
    assert "<td>12.99</td>" in (tmp_path / "sweep/report.html").read_text()
