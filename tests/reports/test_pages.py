import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from gpr_lightning.cli.report import report
from gpr_lightning.errors import UserError
from gpr_lightning.reports import page
from gpr_lightning.reports.figures import catalogue
from gpr_lightning.settings.run import WandbSettings
from gpr_lightning.sweeps.collection import read_study, write_sweep_results
from gpr_lightning.training.job import JobFolder
from gpr_lightning.training.run_report import write_run_report

COMPARISONS = ["bars", "differences", "speed"]
CHARTS = ["precision-recall", "training", "confusion", "widths", "labels"]
PICTURES = ["detections", "worst", "grad-cam", "oem"]


@pytest.fixture(scope="module")
def reported(make_sweep, untrained_model, tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    recalls, oem = {"base": 0.7, "blind": 0.0}, {"base": {"mask_coverage": 0.2}}
    make_sweep(out, recalls, metrics=oem, columns=["class_ap50", "map50", "fps"], title="<i>Title</i>")
    for variant in recalls:
        shutil.copy(untrained_model, out / variant / "seed0")
    report(out)
    return out


def only(monkeypatch, *names):
    """Drawing takes seconds, so most tests draw just what they look at."""
    every = catalogue.catalogue
    monkeypatch.setattr(catalogue, "catalogue", lambda study: [e for e in every(study) if e.name in names])


def drawn(folder):
    return sorted(path.stem for path in folder.glob("figures/*.png"))


def test_a_sweep_has_every_figure_as_png_and_pdf(reported):
    assert drawn(reported) == sorted(COMPARISONS + CHARTS + PICTURES)
    for name in drawn(reported):
        pixels = np.array(Image.open(reported / "figures" / f"{name}.png"))
        assert (pixels[:30, -200:] == (0xB0, 0, 0x20)).all(axis=2).any(), f"{name} lacks SIMULATED DATA"
        pdf = (reported / "figures" / f"{name}.pdf").read_bytes()
        assert b"/CIDFontType2" in pdf
        assert b"/Type3" not in pdf


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_stands_alone_in_a_browser(reported, dataset, tmp_path):
    from playwright.sync_api import sync_playwright

    address = shutil.copy(reported / "report.html", tmp_path / "alone.html").as_uri()
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.set_viewport_size({"width": 400, "height": 800})
        tab.goto(address)
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [1080] * 12
        assert tab.evaluate("document.documentElement.scrollWidth") <= 400
        assert tab.inner_text("h1") == "<i>Title</i> (simulated data)"
        assert tab.locator("thead th").nth(2).inner_text() == f"AP {dataset.class_names[1]}"


def test_a_job_has_its_own_report_without_the_comparisons(reported, tmp_path):
    job = shutil.copytree(reported / "base/seed0", tmp_path / "job")
    write_run_report(JobFolder(job))
    assert drawn(job) == sorted(CHARTS + PICTURES)
    assert "<td>28.1</td>" in (job / "report.html").read_text()


def test_moved_data_leaves_out_only_the_pictures_until_it_is_found(
    make_sweep, dataset, tmp_path, monkeypatch
):
    only(monkeypatch, "widths", "detections")
    gone, out = tmp_path / "gone/scans", tmp_path / "sweep"
    splits = {name: [replace(s, path=gone / s.name) for s in scans] for name, scans in dataset.splits.items()}
    make_sweep(out, {"a": 0.7}, seeds=[0], data=replace(dataset, root=gone, splits=splits))
    report(out)
    assert drawn(out) == ["widths"]
    assert (
        f"Not drawn. The scans have changed or are no longer in {gone}." in (out / "report.html").read_text()
    )

    report(out, data=dataset.root)
    assert drawn(out) == ["detections", "widths"]

    # Simulated scans lie within the sweep's folder.
    scan, inside = splits["test"][0], shutil.copytree(dataset.root, out / "scans")
    assert read_study(out / "a/seed0").image(scan).shape == (scan.height, scan.width)
    Image.new("L", (scan.width, scan.height)).save(inside / scan.name)
    with pytest.raises(UserError, match="have changed"):
        read_study(out).image(scan)


def test_one_broken_figure_costs_only_itself(reported, tmp_path, monkeypatch, capsys):
    only(monkeypatch, "training", "widths")
    job = shutil.copytree(reported / "base/seed1", tmp_path / "job")
    (job / "history.csv").unlink()
    report(job)
    assert drawn(job) == ["widths"]
    assert "history.csv is missing" in capsys.readouterr().err


def without_wandb(table, jobs):
    quiet = WandbSettings(mode="disabled", project="", entity=None)
    return table, [job._replace(settings=job.settings.model_copy(update={"wandb": quiet})) for job in jobs]


def test_a_page_loses_its_figures_only_when_they_are_outdated(make_sweep, tmp_path, monkeypatch):
    only(monkeypatch, "bars")
    for seeds, figures, pictured in (([0], True, True), ([0], False, True), ([0, 1], False, False)):
        table, jobs = without_wandb(*make_sweep(tmp_path, {"a": 0.7, "b": 0.5}, seeds))
        write_sweep_results(tmp_path, table, jobs, figures=figures)
        assert ("<img" in (tmp_path / "report.html").read_text()) == pictured


def test_a_failed_report_is_only_a_warning_after_training(make_sweep, tmp_path, monkeypatch, capsys):
    table, jobs = without_wandb(*make_sweep(tmp_path, {"a": 0.7}, seeds=[0]))
    monkeypatch.setattr(page, "_write_figures", lambda study: 1 / 0)
    write_sweep_results(tmp_path, table, jobs)
    write_run_report(JobFolder(tmp_path / "a/seed0"))
    assert capsys.readouterr().err.count("the results are saved, but the report failed") == 2
    assert "| A " in (tmp_path / "table.md").read_text()


def test_other_folders_are_refused(tmp_path):
    with pytest.raises(UserError, match="holds no run or sweep"):
        report(tmp_path)
    (tmp_path / "config.yaml").touch()
    with pytest.raises(UserError, match="has not finished"):
        report(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["config.yaml"]
