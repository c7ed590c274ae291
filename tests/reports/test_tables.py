import csv
import io

from gpr_lightning.reports.formats import as_html, as_latex, as_markdown
from gpr_lightning.reports.results import TEST_METRICS, Result, results_csv
from gpr_lightning.reports.table import make_table
from gpr_lightning.settings.table import TableSettings

SETTINGS = TableSettings(title="Title", columns=("class_ap50", "map50", "parameters"))


def done(variant, seed, value, name="air", simulated=False, **extra):
    test = dict.fromkeys(TEST_METRICS, value) | {"class_ap50": {name: value}, "images": 30}
    metrics = {
        "parameters": 7_025_023,
        "gflops": 15.8,
        "samples": 64,
        "train_seconds": 1,
        "simulated": simulated,
    }
    return Result(variant, variant, seed, "done", metrics | {"test": test, "val": {"map50": 0.1}} | extra)


def test_rows_give_the_mean_and_spread_and_name_their_failures():
    failed = [Result(variant, variant, seed, "failed", None) for variant, seed in [("b", 1), ("c", 0)]]
    table = make_table(SETTINGS, [done("a", 0, 0.5), done("a", 1, 0.7), done("b", 0, 0.25), *failed])
    assert table.headings == ["Model", "AP air", "mAP@0.5", "Params (M)"]
    assert table.rows == [
        ["a", "60.0 ± 14.1", "60.0 ± 14.1", "7.03"],
        ["b (1 of 2 runs failed)", "25.0", "25.0", "7.03"],
        ["c (failed)", "-", "-", "-"],
    ]


def test_simulated_results_are_marked_in_every_form():
    for simulated in (False, True):
        table = make_table(SETTINGS, [done("a", 0, 0.5, simulated=simulated)])
        assert ["SIMULATED" in form(table) for form in (as_markdown, as_latex, as_html)] == [simulated] * 3


def test_an_idle_oem_is_noted():
    table = make_table(
        SETTINGS, [done("a", 0, 0.5, mask_empty_or_full=0.9), done("b", 0, 0.5, mask_empty_or_full=0.1)]
    )
    assert table.notes[-1].endswith("did little in: a.")


def test_class_names_stay_text():
    results = [done("a", 0, 0.5, name=r"=1|<script>\input{x}&_%")]
    table = make_table(SETTINGS, results)
    assert "&lt;script&gt;" in as_html(table)
    assert r"=1\textbar{}\textless{}script\textgreater{}\textbackslash{}input\{x\}\&\_\%" in as_latex(table)
    assert r"=1\|\<script\>\\input{x}\&\_%" in as_markdown(table)
    assert not any(
        cell.startswith("=") for row in csv.reader(io.StringIO(results_csv(results))) for cell in row
    )
