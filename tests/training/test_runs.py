"""Whole runs, through the command line, on a few tiny batches."""

import csv
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
import torch
from safetensors.torch import load_file

from gpr_lightning.inference.model_card import read_card

TINY = [
    "model=yolov8n",
    "budget=smoke",
    "recipe.batch_size=4",
    "recipe.crop=[128,64]",
    "trainer.accelerator=cpu",
    "figures=false",
]


@pytest.fixture(scope="module")
def arguments(simulated_data):
    length = ["budget.samples=240", "budget.validations=3"]
    return [*TINY, *length, f"data.root={simulated_data}", "trainer.precision=float32"]


@pytest.fixture(scope="module")
def finished(command, arguments, tmp_path_factory):
    out = tmp_path_factory.mktemp("run") / "输出 a=1"
    return out, command(*arguments, f"out={out}").stdout


def metrics_of(out):
    return json.loads((out / "metrics.json").read_bytes())


def history_of(out):
    return list(csv.DictReader((out / "history.csv").read_text().splitlines()))


def start_and_wait_for(path, *arguments):
    process = psutil.Popen(
        [sys.executable, "-m", "gpr_lightning", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.01)
    return process, process.children(recursive=True)


def test_a_run_says_what_it_does_and_leaves_its_files(finished):
    out, printed = finished
    for line in (
        "data     SIMULATED",
        "recipe   strip",
        "budget   smoke: 240 samples",
        "devices  1",
        "W&B      offline",
    ):
        assert line in printed
    assert {path.name for path in out.iterdir()} >= {
        "model.safetensors", "metrics.json", "config.yaml", "split.json", "versions.json",
        "test-predictions.json",
    }  # fmt: skip
    metrics = metrics_of(out)
    assert metrics["simulated"] is True
    assert (
        metrics["test"]["threshold"]
        == metrics["val"]["threshold"]
        == read_card(out / "model.safetensors").threshold
    )
    assert read_card(out / "model.safetensors").val_map50 == metrics["val"]["map50"]
    rounds = [
        (float(row["val/map50"]), float(row["val/map50_95"])) for row in history_of(out) if row["val/map50"]
    ]
    assert len(rounds) == 3
    assert (metrics["val"]["map50"], metrics["val"]["map50_95"]) == max(
        rounds, key=lambda pair: pair[0] + 9 * pair[1]
    )


@pytest.mark.parametrize(("options", "split"), [([], "test"), (["--split", "val"], "val")])
def test_evaluate_repeats_the_runs_own_figures(command, finished, simulated_data, options, split):
    out, _ = finished
    scores = json.loads(
        command("evaluate", out / "model.safetensors", simulated_data, "--json", *options).stdout
    )
    assert metrics_of(out)[split]["map50"] > 0
    assert scores.items() >= metrics_of(out)[split].items()


def test_evaluate_leaves_out_the_images_that_the_model_has_seen(command, finished, simulated_data, tmp_path):
    for split in ("train", "val", "test"):
        shutil.copytree(simulated_data / split, tmp_path, dirs_exist_ok=True)
    (tmp_path / "classes.txt").write_text("debonding\nseepage\n")
    result = command("evaluate", finished[0] / "model.safetensors", tmp_path, "--json")
    assert json.loads(result.stdout)["map50"] == pytest.approx(metrics_of(finished[0])["test"]["map50"])
    assert "17 of these 20 images" in result.stderr


def test_the_offline_wandb_run_holds_config_losses_metrics_and_boxes(finished):
    from wandb.proto.wandb_internal_pb2 import Record

    (run,) = finished[0].glob("wandb/offline-run-*")
    log = next(run.glob("*.wandb")).read_bytes()
    # After a header of 7 bytes, the first record has a checksum, a length and a type, and then its message.
    assert Record.FromString(log[14 : 14 + int.from_bytes(log[11:13], "little")]).HasField("header")
    for key in (b"batch_size", b"train/box_loss", b"val/map50", b"test/map50", b"simulated"):
        assert key in log
    layers = [json.loads(path.read_bytes()) for path in run.glob("files/media/**/*.boxes2D.json")]
    assert any(layer["box_data"] for layer in layers)
    assert len(list(run.glob("files/media/images/**/*.png"))) == 3


def test_other_settings_never_overwrite_a_run(command, arguments, finished):
    out, _ = finished
    written = (out / "metrics.json").stat().st_mtime_ns
    assert "already done" in command(*arguments, f"out={out}", "wandb.mode=disabled").stdout
    assert "differs in: seed" in command(*arguments, f"out={out}", "seed=1", code=1).stderr
    assert "holds one run, not a sweep" in command(*arguments, f"out={out}", "seed=0,1", code=1).stderr
    assert (out / "metrics.json").stat().st_mtime_ns == written


def test_a_killed_run_leaves_no_process_and_resumes_to_the_same_weights(
    command, arguments, finished, tmp_path, all_end
):
    line = [*arguments, f"out={tmp_path}", "wandb.mode=disabled"]
    process, children = start_and_wait_for(tmp_path / "resume.ckpt", *line)
    process.kill()
    all_end([process, *children])
    assert not (tmp_path / "metrics.json").exists()

    # A loader process, which fetches ahead, must not change the batches either.
    assert "resuming" in command(*line, "trainer.workers=1").stdout
    resumed, straight = (load_file(out / "model.safetensors") for out in (tmp_path, finished[0]))
    torch.testing.assert_close(resumed, straight, rtol=0, atol=0)
    assert history_of(tmp_path) == history_of(finished[0])


@pytest.mark.parametrize("victim", ["launcher", "second rank"])
def test_ctrl_c_or_a_dead_rank_ends_every_process(simulated_data, tmp_path, all_end, victim):
    endless = [
        "budget.samples=400000",
        "budget.validations=50000",
        "trainer.devices=2",
        "wandb.mode=disabled",
    ]
    line = [*TINY, *endless, f"data.root={simulated_data}", f"out={tmp_path}"]
    process, children = start_and_wait_for(tmp_path / "resume.ckpt", *line)
    assert len(children) == 2 + (sys.platform == "linux")  # the ranks, after the fork server
    if victim == "launcher":
        process.send_signal(signal.SIGINT)
    else:
        children[-1].kill()
    assert process.wait(120) == (130 if victim == "launcher" else 1)
    all_end(children)
    assert (tmp_path / "error.txt").exists() == (victim != "launcher")
    assert (tmp_path / "resume.ckpt").exists()


@pytest.mark.parametrize("model", ["gpr_net", "oem_hwnet", "sesm_yolo"])
def test_two_processes_in_a_sweep_take_the_step_that_one_does(command, simulated_data, tmp_path, model):
    line = [
        f"model={model}", "budget=smoke", "budget.samples=8", "trainer.precision=float32",
        "trainer.accelerator=cpu", "wandb.mode=disabled", f"data.root={simulated_data}",
        "+table.rows.only.label=Only", "figures=false",
    ]  # fmt: skip
    for devices in (1, 2):
        command(*line, f"trainer.devices={devices}", f"out={tmp_path / str(devices)}")
    one, two = (tmp_path / devices / "only/seed0" for devices in "12")
    for name, value in history_of(one)[0].items():
        assert not value or float(history_of(two)[0][name]) == pytest.approx(float(value), rel=1e-3)
    assert metrics_of(two)["test"]["images"] == 3

    alone, shared = (load_file(out / "model.safetensors") for out in (one, two))
    for name in filter(lambda name: "running" in name, alone):
        torch.testing.assert_close(shared[name], alone[name], rtol=1e-3, atol=1e-4)
    # Adam's first step moves each weight by 0.003 against its gradient, so a wrong sign shows as 0.006.
    gaps = torch.cat([(shared[name] - alone[name]).abs().flatten() for name in alone if "weight" in name])
    assert (gaps > 0.003).float().mean() < 0.005


def test_the_gpu_paths_train_as_the_plain_ones_do(command, arguments, finished, tmp_path):
    """On CPU tensors, and with the compiler switched off, as it takes minutes."""
    options = "trainer.device_data=true", "trainer.compile=true", "wandb.mode=disabled", f"out={tmp_path}"
    command(*arguments, *options, env=os.environ | {"TORCHDYNAMO_DISABLE": "1"})
    plain, painted = (float(history_of(out)[0]["train/box_loss"]) for out in (finished[0], tmp_path))
    assert painted != plain
    assert painted == pytest.approx(plain, rel=0.15)


def test_fine_tuning_takes_the_network_and_weights_from_the_file(command, finished, simulated_data, tmp_path):
    model = finished[0] / "model.safetensors"
    line = [
        f"init={model}",
        f"data.root={simulated_data}",
        f"out={tmp_path}",
        "budget=smoke",
        "budget.samples=4",
        "recipe.batch_size=2",
        "recipe.crop=[128,64]",
        "figures=false",
        "wandb.mode=disabled",
    ]
    assert "other switches" in command(*line, "model=oem_hwnet", code=1).stderr
    command(*line, "seed=7", "recipe.learning_rate=1e-7", "data.rename.seepage=debonding")
    before, after = load_file(model), load_file(tmp_path / "model.safetensors")
    torch.testing.assert_close(
        after["body.stem.0.conv.weight"], before["body.stem.0.conv.weight"], atol=1e-5, rtol=0
    )
    assert read_card(tmp_path / "model.safetensors").class_names == ("debonding",)


def test_a_full_disk_gives_a_clear_error_and_no_broken_state(command, arguments, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    result = command(*arguments, f"out={tmp_path}", "wandb.mode=disabled", code=1, preexec_fn=limit_file_size)
    assert "File too large" in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.glob("resume*"))
