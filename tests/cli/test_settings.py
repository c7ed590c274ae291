import subprocess
import sys
from pathlib import Path

import pytest

from gpr_lightning.cli.expansion import expand
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import DataSettings
from gpr_lightning.settings.model import YoloV5Settings, YoloV8Settings
from gpr_lightning.sweeps.identity import job_identity


@pytest.mark.parametrize(
    ("name", "rows", "scene"), [("ablation_oem", 8, "interlayer"), ("ablation_sesm", 10, "crack_cavity")]
)
def test_an_experiment_has_distinct_rows_for_every_seed(name, rows, scene):
    jobs = expand([f"+experiment={name}", "++seed=5,6"]).jobs
    assert len(jobs) == len({(job.settings.model, job.settings.seed) for job in jobs}) == 2 * rows
    assert {job.settings.data.scene for job in jobs} == {scene}


def test_a_switch_that_no_row_sets_applies_to_every_row():
    jobs = expand(["+experiment=ablation_oem", "model.wavelet=db2"]).jobs
    assert {job.settings.model.wavelet for job in jobs} == {"db2"}


def test_a_list_makes_a_sweep_and_a_single_value_does_not():
    request = expand(["model=yolov8n,oem_hwnet", "recipe.learning_rate=0.001,0.01"])
    assert [job.variant for job in request.jobs][1:3] == [
        "yolov8n-learning_rate_0_01",
        "oem_hwnet-learning_rate_0_001",
    ]
    assert request.table is not None
    assert expand(["model=yolov8n"]).table is None


def test_the_config_files_and_the_stored_defaults_agree():
    v5, v8 = (job.settings for job in expand(["model=yolov5s,yolov8n"]).jobs)
    assert (v5.model, v8.model) == (YoloV5Settings(family="yolov5"), YoloV8Settings(family="yolov8"))
    assert v5.data == DataSettings()


@pytest.mark.parametrize("name", ["路面 数据", "a=b,c (2)", "2024", "${HOME}", "it's"])
def test_paths_are_taken_as_typed(name):
    request = expand([f"data.root={name}", f"out={name}"])
    assert (request.jobs[0].settings.data.root, request.out) == (Path.cwd() / name, Path(name))


def test_class_names_and_patterns_are_taken_as_typed():
    data = (
        expand(["data.rename.0=钢筋", "data.rename.poor l=a,b", r"data.group_pattern=^(\d+)_"])
        .jobs[0]
        .settings.data
    )
    assert (data.rename, data.group_pattern) == ({"0": "钢筋", "poor l": "a,b"}, r"^(\d+)_")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sede=3", "Did you mean seed?"),
        ("+sede=3", "Did you mean seed?"),
        ("modle=yolov8n", "Did you mean model?"),
        ("recipe.lr=0.01", "Did you mean recipe.learning_rate?"),
        ("epochs=5", "Did you mean budget?"),
        ("seed=0, 1", "without spaces"),
        ("devices=2", "Did you mean trainer.devices?"),
        ("data.rooot=x", "Did you mean data.root?"),
        ("model=sesm", "Did you mean sesm_yolo?"),
        ("+experiment=ablation_oen", "Did you mean ablation_oem?"),
        ("data=/some/folder", "data.root=DIR"),
        ("model=yolov8n model.c3wc=true", "no setting 'model.c3wc'"),
        ("model.scsa=false", "belongs to model=yolov8n or model=sesm_yolo,"),
        ("recipe=paper recipe.other_radar=0", "belongs to recipe=strip,"),
        ("hydra.mode=RUN", "no setting"),
        ("+experiment=ablation_oem,ablation_sesm", "one experiment"),
        ("+experiment=ablation_oem model.oem=false", "sets model.oem"),
        ("seed=1,1", "repeated"),
        ("seed=1 seed=2", "given twice"),
        ("seed=range(0,1000000000)", "more than 1000 jobs"),
        ("seed=-1", "seed=-1"),
        ("recipe.crop=[250,128]", "multiple of 64"),
        ("model=oem_hwnet model.wavelet=morlet", "PyWavelets"),
        ("trainer.devices=3", "multiple of trainer.devices"),
        ("budget=paper", "needs recipe=paper"),
        ("init=missing.safetensors", "is not a file"),
        ("model", "setting=value"),
        ("data.folds=3 data.fold=3", "less than data.folds"),
        ("hydra.launcher.partition=gpu", "need hydra/launcher="),
        ("hydra/launcher=submitit_slurm hydra.launcher.partiton=a", "Did you mean hydra.launcher.partition?"),
        ("hydra/launcher=submitit_slurm hydra.launcher.nodes=0", "hydra.launcher.nodes=0"),
        ("hydra/launcher=submitit_local hydra.launcher.gpus_per_node=2 trainer.devices=4", "disagree"),
        ("recipe.warmup=interval(0,0.5)", "needs +experiment=search"),
        ("+experiment=search recipe.warmup=interval(0,2)", "recipe.warmup=2.0"),
        ("+experiment=search search.metric=test", "search.metric='test'"),
        ("+experiment=search data.folds=3", "another's test images"),
    ],
)
def test_a_mistake_is_refused_with_its_fix(arguments, message):
    with pytest.raises(UserError) as raised:
        expand(arguments.split())
    assert message in str(raised.value)


def test_a_config_folder_adds_experiments_but_cannot_shadow_ours(tmp_path):
    (tmp_path / "experiment").mkdir()
    mine = tmp_path / "experiment/mine.yaml"
    mine.write_text(
        "# @package _global_\ntable:\n  rows:\n"
        "    db2: {label: db2, overrides: [model=oem_hwnet, model.wavelet=db2]}\n"
    )
    assert expand(["+experiment=mine"], tmp_path).jobs[0].settings.model.wavelet == "db2"
    mine.rename(mine.with_stem("ablation_oem"))
    with pytest.raises(UserError, match="built-in"):
        expand(["+experiment=ablation_oem"], tmp_path)


def test_identity_follows_the_result_and_not_the_machine():
    def identity(*overrides):
        return job_identity(expand(list(overrides)).jobs[0].settings, "data")

    plain = identity()
    assert identity("budget=standard", "trainer.devices=2", "trainer.workers=1", "wandb.mode=online") == plain
    assert identity("hydra/launcher=submitit_slurm", "hydra.launcher.nodes=2", "figures=false") == plain
    for change in (
        "seed=1",
        "budget=quick",
        "model.mirror=false",
        "recipe.contrast=0",
        "trainer.precision=float32",
    ):
        assert identity(change) != plain


@pytest.mark.parametrize(("argument", "answer"), [("--help", "data.root"), ("sede=3", "Did you mean seed?")])
def test_help_and_mistakes_need_no_pytorch(argument, answer):
    line = [sys.executable, "-X", "importtime", "-m", "gpr_lightning", argument]
    result = subprocess.run(line, capture_output=True, text=True)
    imported = {row.rpartition("|")[2].strip() for row in result.stderr.splitlines()}
    assert answer in result.stdout + result.stderr
    assert "typer" in imported
    assert "torch" not in imported


def test_folds_repeat_a_row_as_seeds_do():
    request = expand(["data.folds=3", "seed=4,5"])
    assert [(job.settings.seed, job.settings.data.fold) for job in request.jobs] == [
        (seed, fold) for seed in (4, 5) for fold in range(3)
    ]
    assert {job.variant for job in request.jobs} == {"gpr_net"}
    assert expand(["data.folds=3", "data.fold=2"]).table is not None


def test_the_launchers_resources_reach_the_trainer():
    line = ["hydra/launcher=submitit_slurm", "hydra.launcher.nodes=2", "hydra.launcher.gpus_per_node=4"]
    trainer = expand(line).jobs[0].settings.trainer
    assert (trainer.accelerator, trainer.devices, trainer.nodes) == ("cuda", 4, 2)


def test_a_site_keeps_its_launcher_settings_in_a_file(tmp_path):
    (tmp_path / "hydra/launcher").mkdir(parents=True)
    preset = tmp_path / "hydra/launcher/site.yaml"
    preset.write_text("defaults: [submitit_slurm, _self_]\npartition: gpu\nsetup: [module load cuda]\n")
    launcher = expand(["hydra/launcher=site", "hydra.launcher.account=roads"], tmp_path).launcher
    assert (launcher.partition, launcher.account, launcher.setup) == ("gpu", "roads", ("module load cuda",))
    preset.rename(preset.with_stem("submitit_slurm"))
    with pytest.raises(UserError, match="built-in"):
        expand(["hydra/launcher=submitit_slurm"], tmp_path)
