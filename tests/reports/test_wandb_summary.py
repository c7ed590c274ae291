import json
import struct

import pytest

from gpr_lightning.files import read_json
from gpr_lightning.settings.run import WandbSettings
from gpr_lightning.sweeps.collection import read_study
from gpr_lightning.training import wandb_summary
from gpr_lightning.training.wandb_summary import log_summary

OFFLINE = WandbSettings(mode="offline", project="trial", entity=None)
BLOCK = 32768


def records(path):
    """W&B's log is LevelDB's: blocks of pieces, each with a checksum, a length and whether more follows."""
    from wandb.proto.wandb_internal_pb2 import Record

    log, at, message = path.read_bytes(), 7, b""
    while at + 7 <= len(log):
        _, length, kind = struct.unpack_from("<IHB", log, at)
        message += log[at + 7 : at + 7 + length]
        if kind in (1, 4):
            yield Record.FromString(message)
            message = b""
        at += 7 + length
        at += -at % BLOCK if -at % BLOCK < 7 else 0


def test_the_offline_run_holds_native_tables_and_charts(make_sweep, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_DATA_DIR", str(tmp_path / "staging"))
    make_sweep(tmp_path, {"base": 0.8, "blind": 0.0}, name="trial")
    study = read_study(tmp_path)
    for _ in range(2):
        log_summary(study, OFFLINE)
    (folder,) = tmp_path.glob("wandb/offline-run-*")
    log = list(records(next(folder.glob("*.wandb"))))

    run = next(record.run for record in log if record.HasField("run"))
    assert (run.display_name, run.run_group, run.job_type) == ("trial-summary", tmp_path.name, "summary")
    assert list(run.tags) == ["simulated"]
    paths = [
        (item.nested_key[0], json.loads(item.value_json))
        for record in log
        for item in record.history.item
        if item.nested_key[1:] == ["path"]
    ]
    stored = {name: read_json(folder / "files" / path) for name, path in paths}
    tables = {
        name: [dict(zip(table["columns"], row, strict=True)) for row in table["data"]]
        for name, table in stored.items()
    }
    assert [row["Verdict"] for row in tables["table"]] == ["reference", "worse"]
    assert tables["results"][2]["map50"] == read_json(tmp_path / "base/seed2/metrics.json")["test"]["map50"]
    (comparison,) = tables["comparisons"]
    assert (comparison["low"], comparison["high"]) == pytest.approx(study.comparisons["blind"].interval)
    curve = [row["precision"] for row in tables["precision_table"] if row["model"] == "Base"]
    assert sum(curve) / 101 == pytest.approx(tables["scores_table"][0]["map50"])
    assert [row["train_loss"] for row in tables["train_loss_table"]] == [4, 2.5] * 2

    updates = [update for record in log for update in record.config.update]
    charts = {u.nested_key[-1] for u in updates if "visualize" in u.nested_key and "Vega2" in u.value_json}
    assert charts == {
        "scores",
        "speed",
        "differences",
        "precision",
        "train_loss",
        "val_map50",
        "val_map50_95",
    }


def test_a_failure_is_a_warning_and_is_tried_again(make_sweep, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WANDB_DATA_DIR", str(tmp_path / "staging"))
    monkeypatch.setattr(wandb_summary, "start_run", lambda *_, **__: 1 / 0)
    make_sweep(tmp_path, {"a": 0.7}, seeds=[0])
    for _ in range(2):
        log_summary(read_study(tmp_path), OFFLINE)
    assert capsys.readouterr().err.count("W&B summary failed") == 2
