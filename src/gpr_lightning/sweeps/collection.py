"""A sweep's results, gathered from the folders of its jobs."""

import re
from os import PathLike
from pathlib import Path

from gpr_lightning.errors import UserError
from gpr_lightning.files import write_json
from gpr_lightning.reports.formats import as_markdown
from gpr_lightning.reports.page import PAGE_FILE, sparing_the_training, write_page, write_tables
from gpr_lightning.reports.study import Study
from gpr_lightning.settings.table import TableSettings
from gpr_lightning.sweeps.manifest import MANIFEST_FILE, Manifest, ManifestRow, read_manifest
from gpr_lightning.sweeps.request import Job
from gpr_lightning.training.job import JobFolder
from gpr_lightning.training.run_report import read_result, read_run
from gpr_lightning.training.wandb_summary import log_summary


def job_folder(out: Path, variant: str, seed: int, fold: int | None = None) -> JobFolder:
    return JobFolder(out / variant / (f"seed{seed}" if fold is None else f"seed{seed}-fold{fold}"))


def write_manifest(out: Path, table: TableSettings, jobs: list[Job]) -> None:
    rows = [
        ManifestRow(
            variant=variant,
            label=label,
            folds=tuple(dict.fromkeys(job.settings.data.fold for job in jobs if job.variant == variant)),
        )
        for variant, label in {job.variant: job.label for job in jobs}.items()
    ]
    manifest = Manifest(
        table=table, rows=tuple(rows), seeds=tuple(sorted({job.settings.seed for job in jobs}))
    )
    table.reference_among([row.variant for row in rows])  # a mistyped one is refused before any training
    write_json(out / MANIFEST_FILE, manifest.model_dump(mode="json"))


def read_study(folder: str | PathLike[str], data_root: Path | None = None) -> Study:
    """The results in the folder of a sweep, finished or not, or of one finished run.

    A sweep has the seeds of its last command, and any other that every row has finished.
    """
    out = Path(folder)
    if not (out / MANIFEST_FILE).exists():
        job = JobFolder(out)
        if job.status() == "done":
            return read_run(job, data_root)
        if job.config.exists():
            raise UserError(f"The run in {out} has not finished. Its training command continues it.")
        raise UserError(f"{out} holds no run or sweep. Give a folder with {MANIFEST_FILE} or metrics.json.")

    manifest = read_manifest(out)
    jobs = [(row, fold) for row in manifest.rows for fold in row.folds]
    present = {int(found[1]) for path in out.glob("*/seed*") if (found := re.match(r"seed(\d+)", path.name))}
    seeds = set(manifest.seeds) | {
        seed
        for seed in present
        if all(job_folder(out, row.variant, seed, fold).status() == "done" for row, fold in jobs)
    }
    results = [
        read_result(job_folder(out, row.variant, seed, fold), row.variant, row.label, seed, fold)
        for row in manifest.rows
        for seed in sorted(seeds)
        for fold in row.folds
    ]
    return Study(out, manifest.table, results, data_root)


def write_sweep_results(out: Path, table: TableSettings, jobs: list[Job], *, figures: bool = True) -> None:
    """Write and print the table, then the report and the W&B summary, whose failure is only a warning."""
    write_manifest(out, table, jobs)
    study, table_file = read_study(out), out / "table.md"
    earlier = table_file.read_bytes() if table_file.exists() and (out / PAGE_FILE).exists() else None
    print(f"\n{as_markdown(write_tables(study))}", flush=True)
    with sparing_the_training(out):
        if figures or table_file.read_bytes() != earlier:  # a page that still holds keeps its figures
            write_page(study, figures=figures)
        print(f"Wrote results.csv, table.md, table.tex and report.html to {out}")
    log_summary(study, jobs[0].settings.wandb)
