"""Runs whatever of a request is not finished yet, and collects the results."""

import re
from pathlib import Path
from typing import Any

from gpr_lightning.data.split_file import save_split
from gpr_lightning.errors import UserError
from gpr_lightning.files import read_json
from gpr_lightning.reports.summary import summarise
from gpr_lightning.sweeps.collection import job_folder, write_sweep_results
from gpr_lightning.sweeps.datasets import Datasets
from gpr_lightning.sweeps.identity import claim, job_identity, locked, short_digest
from gpr_lightning.sweeps.process import run_in_process
from gpr_lightning.sweeps.request import Job, Request
from gpr_lightning.training.job import JobFolder

DEFAULT_PARENT = Path("runs")


def run_request(request: Request) -> None:
    """Raises `UserError` at the end if any job failed."""
    datasets = Datasets()
    identity = _folder_identity(request, datasets)
    out = request.out or DEFAULT_PARENT / f"{_folder_name(request)}-{short_digest(identity)}"
    folders = [
        job_folder(out, job.variant, job.settings.seed) if request.table else JobFolder(out)
        for job in request.jobs
    ]

    with locked(out):
        claim(out, identity)
        print(f"Working in {out}", flush=True)
        for number, (job, folder) in enumerate(zip(request.jobs, folders, strict=True), start=1):
            finished = folder.status() == "done"
            heading = f"[{number}/{len(folders)}] {job.label}, seed {job.settings.seed}"
            if finished:
                print(f"{heading}: already done", flush=True)
                continue
            dataset = datasets.get(job.settings.data, out)
            print(f"\n{heading}", flush=True)
            claim(folder.path, job_identity(job.settings, datasets.identity(job.settings.data)))
            folder.write_settings(job.settings)
            save_split(dataset, folder.split)
            run_in_process(folder, job.variant, out.resolve().name if request.table else None)

        if request.table:
            write_sweep_results(out, request.table, request.jobs)
        elif folders[0].status() == "done":
            _print_run(folders[0])

    if failed := [folder for folder in folders if folder.status() != "done"]:
        causes = "".join(
            f"\n  {job.error}: {job.error.read_text('utf-8').splitlines()[-1]}" for job in failed
        )
        raise UserError(
            f"{len(failed)} of {len(folders)} jobs failed. The same command tries them again.{causes}"
        )


def _folder_identity(request: Request, datasets: Datasets) -> dict[str, Any]:
    def identity(job: Job) -> dict[str, Any]:
        return job_identity(job.settings, datasets.identity(job.settings.data))

    if not request.table:
        return identity(request.jobs[0])
    # Without the seeds, so that asking for more of them adds to the same sweep.
    rows = {job.variant: job for job in request.jobs}
    return {variant: identity(job) | {"seed": None} for variant, job in rows.items()}


def _folder_name(request: Request) -> str:
    first = request.jobs[0]
    data = first.settings.data
    data_name = re.sub(r"[^\w-]+", "_", data.root.resolve().stem)[:40] if data.root else data.scene
    return (
        f"{request.table.name if request.table else first.variant}-{data_name}-{first.settings.budget.name}"
    )


def _print_run(folder: JobFolder) -> None:

    metrics = read_json(folder.metrics)
    print(
        f"\n{summarise({split: metrics[split] for split in ('val', 'test')}, simulated=metrics['simulated'])}"
    )
    print(f"\nThe model is {folder.model}")
