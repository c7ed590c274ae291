import json

import numpy as np
import pytest
import typer
from PIL import Image, ImageColor
from typer.testing import CliRunner

from gpr_lightning.cli.check import check
from gpr_lightning.errors import UserError
from gpr_lightning.reports.contact_sheet import COLOURS


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(check)
    return lambda *arguments: CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.fixture
def leaky(folder, ground):
    for name, seed in (("train/a", 0), ("train/twin", 2), ("val/b", 1), ("test/c", 2)):
        folder.labelled(f"{name}.png", ground(seed))
    folder.write("classes.txt", "[bold]crack\n:smile:")
    return folder


def test_json_report_and_contact_sheet(leaky, run):
    result = run(leaky.root, "--json", "--rename", ":smile:=void")
    report = json.loads(result.stdout)
    assert result.exit_code == 0
    assert (report["images"], report["boxes"]) == (4, {"[bold]crack": 4, "void": 4})
    assert report["leaks"] == [["train/twin.png", "test/c.png"]]
    assert [(p["severity"], p["files"]) for p in report["problems"]] == [("warning", ["train/twin.png"])]
    assert report["box_sizes"]["void"]["width"]["median"] == 64
    below_legend = np.array(Image.open(report["contact_sheet"]))[30:]
    assert all((below_legend == ImageColor.getrgb(colour)).all(axis=2).any() for colour in COLOURS[:2])


def test_errors_are_reported_with_the_rest_and_names_stay_text(leaky, run):
    leaky.write("val/b.txt", "0 0.5")
    result = run(leaky.root)
    assert isinstance(result.exception, UserError)
    for text in ("b.txt, line 1", "train/twin.png, test/c.png", "[bold]crack", ":smile:"):
        assert text in result.stdout


def test_nothing_is_written_into_the_dataset(leaky, run, monkeypatch, tmp_path):
    monkeypatch.chdir(leaky.root)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = set(leaky.root.rglob("*"))
    assert run(".").exit_code == 0
    assert "inside the dataset" in str(run(".", "--sheet", "sheet.png").exception)
    assert set(leaky.root.rglob("*")) == before


def test_a_folder_without_a_readable_image_is_reported(folder, run):
    folder.write("a.png", "not an image")
    report = json.loads(run(folder.root, "--json").stdout)
    assert (report["images"], report["problems"][0]["files"]) == (0, ["a.png"])
