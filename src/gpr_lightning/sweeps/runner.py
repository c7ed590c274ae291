"""Runs whatever of a request is not finished yet, and collects the results."""

from functools import partial
from typing import Any

from gpr_lightning.files import read_json
from gpr_lightning.inference.model_card import LEAST_USEFUL_MAP50
from gpr_lightning.reports.summary import summarise
from gpr_lightning.sweeps.batch import make_ready, require_done, run_batch
from gpr_lightning.sweeps.collection import job_folder, write_manifest, write_sweep_results
from gpr_lightning.sweeps.datasets import Datasets
from gpr_lightning.sweeps.forking import ForkServer
from gpr_lightning.sweeps.identity import default_folder, job_identity
from gpr_lightning.sweeps.process import Work
from gpr_lightning.sweeps.request import Request
from gpr_lightning.training.job import JobFolder


def run_request(request: Request, server: ForkServer | None) -> None:
    """Raises `UserError` at the end if any job failed."""
    jobs, table, datasets = request.jobs, request.table, Datasets()
    identity = _folder_identity(request, datasets)
    out = request.out or default_folder(table.name if table else jobs[0].variant, jobs[0].settings, identity)
    folders = [
        job_folder(out, job.variant, job.settings.seed, job.settings.data.fold) if table else JobFolder(out)
        for job in jobs
    ]
    print(f"Working in {out}", flush=True)

    def prepare() -> list[Work]:
        if table:
            write_manifest(out, table, jobs)
        work = []
        for number, (job, folder) in enumerate(zip(jobs, folders, strict=True), start=1):
            heading = f"[{number}/{len(jobs)}] {job.describe()}"
            if folder.status() == "done":
                print(f"{heading}: already done", flush=True)
                continue
            data = job.settings.data
            make_ready(folder, job.settings, datasets.get(data, out), datasets.identity(data))
            work.append(Work(folder, job.variant, out.resolve().name if table else None, heading))
        return work

    report = (
        partial(write_sweep_results, out, table, jobs, figures=jobs[0].settings.figures) if table else None
    )
    if run_batch(out, identity, request.launcher, prepare, report, server):
        require_done(folders)
        if not table:
            _print_run(folders[0])


def _folder_identity(request: Request, datasets: Datasets) -> dict[str, Any]:
    rows = {job.variant: job.settings for job in request.jobs}
    # Without the seed and the fold, so that asking for more of them adds to the same sweep.
    identities = {
        variant: job_identity(settings, datasets.identity(settings.data.at_fold(0)))
        for variant, settings in rows.items()
    }
    if not request.table:
        return identities[request.jobs[0].variant]
    return {variant: identity | {"seed": None} for variant, identity in identities.items()}


def _print_run(folder: JobFolder) -> None:
    metrics = read_json(folder.metrics)
    print(
        f"\n{summarise({split: metrics[split] for split in ('val', 'test')}, simulated=metrics['simulated'])}"
    )
    if metrics["val"]["map50"] < LEAST_USEFUL_MAP50:
        print("\nThe model has learnt little. It may need a larger budget, or more labels.")
    print(f"\nThe model is {folder.model}")
    if (report := folder.path / "report.html").exists():
        print(f"Its report is {report}")
