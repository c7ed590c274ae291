"""A sweep's results, gathered from the folders of its jobs."""

from pathlib import Path

from gpr_lightning.files import read_json, write_text
from gpr_lightning.reports.formats import as_html, as_latex, as_markdown
from gpr_lightning.reports.results import Result, results_csv
from gpr_lightning.reports.table import make_table
from gpr_lightning.settings.table import TableSettings
from gpr_lightning.sweeps.request import Job
from gpr_lightning.training.job import JobFolder


def job_folder(out: Path, variant: str, seed: int, fold: int | None = None) -> JobFolder:
    return JobFolder(out / variant / (f"seed{seed}" if fold is None else f"seed{seed}-fold{fold}"))


def collect(out: Path, jobs: list[Job]) -> list[Result]:
    """The results of `jobs`, and of any other seed that an earlier command finished for every row."""
    labels = {job.variant: job.label for job in jobs}
    present = {
        int(name) for path in out.glob("*/seed*") if (name := path.name.removeprefix("seed")).isdecimal()
    }
    seeds = {job.settings.seed for job in jobs} | {
        seed
        for seed in present
        if all(job_folder(out, variant, seed).status() == "done" for variant in labels)
    }
    results = []
    for variant, label in labels.items():
        for seed in sorted(seeds):
            folder = job_folder(out, variant, seed)
            metrics = read_json(folder.metrics) if folder.status() == "done" else None
            results.append(Result(variant, label, seed, folder.status(), metrics))
    return results


def write_sweep_results(out: Path, settings: TableSettings, jobs: list[Job]) -> None:
    """Write results.csv and the table in its three forms, and print the table."""
    results = collect(out, jobs)
    table = make_table(settings, results)
    write_text(out / "results.csv", results_csv(results))
    write_text(out / "table.md", as_markdown(table))
    write_text(out / "table.tex", as_latex(table))
    write_text(out / "report.html", as_html(table))
    print(f"\n{as_markdown(table)}\nWrote results.csv, table.md, table.tex and report.html to {out}")
