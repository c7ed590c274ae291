import csv
import shutil
import subprocess
from dataclasses import replace
from statistics import fmean, stdev

import pytest

from gpr_lightning.errors import UserError
from gpr_lightning.files import read_json, write_json
from gpr_lightning.reports.figures.scores import draw_bars
from gpr_lightning.reports.page import write_page, write_tables
from gpr_lightning.reports.table import make_table
from gpr_lightning.settings.table import TableSettings
from gpr_lightning.sweeps.collection import read_study

RECALLS = {"base": 0.6, "twin": 0.6, "blind": 0.0, "perfect": 1.0}


@pytest.fixture(scope="module")
def original(make_sweep, tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    extra = {"blind": {"mask_empty_or_full": 0.9}, "twin": {"caveats": ["Starts from ImageNet."]}}
    columns = ("class_ap50", "map50", "parameters", "size_mb", "fps")
    make_sweep(out, RECALLS, metrics=extra, columns=columns, notes=("My own note.",))
    write_tables(read_study(out))
    return out


@pytest.fixture
def sweep(original, tmp_path):
    return shutil.copytree(original, tmp_path / "sweep")


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def scores_of(out, pattern):
    return [100 * read_json(path)["test"]["map50"] for path in out.glob(f"{pattern}/metrics.json")]


def test_rows_give_the_mean_the_spread_and_a_verdict(original):
    table = make_table(read_study(original))
    assert table.headings[3:] == [
        "mAP@0.5", "Params (M)", "Size (MB)", "FPS", "Δ mAP@0.5", "95% interval", "Verdict",
    ]  # fmt: skip
    base, perfect = scores_of(original, "base/*"), scores_of(original, "perfect/*")
    assert table.rows[0][3:7] == [f"{fmean(base):.1f} ± {stdev(base):.1f}", "7.03", "28.1", "90.0"]
    assert table.rows[3][7] == f"+{fmean(perfect) - fmean(base):.1f}"
    assert [row[-1] for row in table.rows] == ["reference", "not distinguishable", "worse", "better"]
    twin, blind, _ = rows_of(original / "comparisons.csv")
    assert float(twin["low"]) < 0 < float(twin["high"])
    assert float(blind["low"]) < float(blind["difference"]) < float(blind["high"]) < 0


def test_the_notes_state_the_method(original):
    notes = " ".join(make_table(read_study(original)).notes)
    for fact in (
        "14 test images",
        "1005 × 210 pixels on an abacus",
        "3 seeds",
        "3 comparisons",
        "My own note.",
    ):
        assert fact in notes
    assert "did little in: Blind." in notes
    assert "Twin: Starts from ImageNet." in notes


def test_the_reference_and_the_metric_can_be_chosen(make_sweep, tmp_path):
    make_sweep(tmp_path, {"weak": 0.1, "full-haar": 1}, reference="full", compare="map50_95")
    study = read_study(tmp_path)
    weak, full = (fmean(row.by_seed("map50_95")) for row in study.variants)
    assert study.comparisons["weak"].difference == pytest.approx(weak - full)
    assert [row[-1] for row in make_table(study).rows] == ["worse", "reference"]
    with pytest.raises(ValueError, match="none of the rows: a"):
        TableSettings(rows={"a": {"label": "A"}}, reference="b")
    with pytest.raises(UserError, match="none of the rows: weak"):
        make_sweep(tmp_path, {"weak": 0.1}, seeds=[0], reference="full")


def test_one_seed_gives_no_verdict_even_with_folds(make_sweep, tmp_path):
    make_sweep(tmp_path, {"blind": 0, "perfect": 1}, seeds=[0], folds=[0, 1])
    table = write_tables(read_study(tmp_path))
    assert "Verdict" not in table.headings
    assert any(note.startswith("One seed gives no verdict") for note in table.notes)
    assert [row["verdict"] for row in rows_of(tmp_path / "comparisons.csv")] == [""]


def test_a_seed_is_the_mean_of_its_folds_and_counts_only_with_all_of_them(make_sweep, tmp_path):
    make_sweep(tmp_path, {"a": 0.6, "b": 0.6}, folds=[0, 1], columns=["map50"])
    (tmp_path / "b/seed2-fold1/metrics.json").unlink()
    study = read_study(tmp_path)
    table = write_tables(study)
    seeds = [fmean(scores_of(tmp_path, f"b/seed{seed}-*")) for seed in (0, 1)]
    assert table.rows[1][:2] == ["B (1 of 6 runs unfinished)", f"{fmean(seeds):.1f} ± {stdev(seeds):.1f}"]
    assert (study.resampling.groups, table.rows[1][-1]) == (14, "not distinguishable")
    assert "14 test images" in table.notes[1]
    last = rows_of(tmp_path / "results.csv")[-1]
    assert [last[key] for key in ("variant", "seed", "fold", "status", "map50")] == [
        "b",
        "2",
        "1",
        "pending",
        "",
    ]


def test_failed_rows_are_named_and_a_failed_reference_leaves_no_verdict(sweep):
    for job in [*sweep.glob("base/*"), sweep / "twin/seed1"]:
        (job / "metrics.json").rename(job / "error.txt")
    table = make_table(read_study(sweep))
    assert [row[0] for row in table.rows[:2]] == ["Base (failed)", "Twin (1 of 3 runs failed)"]
    assert "Verdict" not in table.headings
    assert "the reference row (Base) has no result" in " ".join(table.notes)


def test_an_earlier_seed_counts_only_if_every_row_has_it(sweep):
    write_json(sweep / "sweep.json", read_json(sweep / "sweep.json") | {"seeds": [2]})
    (sweep / "twin/seed1/metrics.json").unlink()
    assert {result.seed for result in read_study(sweep).results} == {0, 2}


def test_a_row_with_other_test_images_is_not_compared(sweep, make_sweep, dataset, tmp_path):
    fewer = replace(dataset, splits=dataset.splits | {"test": dataset.splits["test"][1:]})
    make_sweep(tmp_path / "other", {"perfect": 1}, data=fewer)
    shutil.copytree(tmp_path / "other/perfect", sweep / "perfect", dirs_exist_ok=True)
    table = make_table(read_study(sweep))
    assert [row[-1] for row in table.rows[2:]] == ["worse", "-"]
    assert "not compared or drawn: Perfect." in " ".join(table.notes)


def test_damaged_predictions_cost_only_the_verdicts(sweep):
    (sweep / "twin/seed1/test-predictions.json").write_text('[{"image_id": 1')
    table = write_tables(read_study(sweep))
    assert table.headings[-1] == "FPS"
    assert "test-predictions.json is damaged" in " ".join(table.notes)
    assert not (sweep / "comparisons.csv").exists()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("sweep.json", {"format_version": 2}, "sweep.json was written by a newer"),
        (
            "sweep.json",
            {"rows": [{"variant": "../a", "label": "", "folds": [None]}]},
            "sweep.json is damaged",
        ),
        ("base/seed0/metrics.json", {"format_version": 2}, "metrics.json was written by a newer"),
        ("base/seed0/metrics.json", {"test": {}}, "metrics.json is damaged"),
    ],
)
def test_newer_or_damaged_files_are_named(sweep, name, change, message):
    write_json(sweep / name, read_json(sweep / name) | change)
    with pytest.raises(UserError, match=message):
        read_study(sweep)


@pytest.mark.parametrize("simulated", [False, True])
def test_simulated_results_are_marked_in_every_form(make_sweep, dataset, tmp_path, simulated):
    make_sweep(tmp_path, {"a": 1}, seeds=[0], data=replace(dataset, simulated=simulated))
    write_tables(read_study(tmp_path))
    write_page(read_study(tmp_path), figures=False)
    marked = [
        "SIMULATED" in (tmp_path / name).read_text() for name in ("table.md", "table.tex", "report.html")
    ]
    assert marked == [simulated] * 3


def test_only_the_rows_that_learnt_little_are_named(original):
    (note,) = [note for note in make_table(read_study(original)).notes if note.startswith("Learnt little")]
    assert note.endswith(": Blind.")


def test_bars_keep_a_low_score_low(make_sweep, tmp_path):
    make_sweep(tmp_path, {"a": 0.2, "b": 0.3}, seeds=[0], columns=("map50", "fps"))
    study = read_study(tmp_path)
    scores = [100 * run.metrics["test"]["map50"] for run in study.results]
    heights = [bar.get_height() for bar in draw_bars(study).axes[0].patches]
    assert heights == pytest.approx([*scores, 100, 100 * 120 / 130])


def test_class_names_stay_text(original):
    assert r"=\$\\x\$\<b\>\|\&\_%" in (original / "table.md").read_text()
    cells = [cell for row in csv.reader((original / "results.csv").read_text().splitlines()) for cell in row]
    assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler"
)
def test_the_latex_table_compiles_with_intervals_and_verdicts(sweep):
    paper = (
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{table}\end{document}"
    )
    (sweep / "paper.tex").write_text(paper)
    log = subprocess.check_output(["pdflatex", "-interaction=nonstopmode", "paper"], cwd=sweep, text=True)
    assert "Overfull" not in log
    text = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=sweep, text=True)
    for part in ("95% interval", "not distinguishable", "worse", "better", r"\x", "<b>|&"):
        assert part in text
