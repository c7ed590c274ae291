"""Gets jobs run: one after another here, or through a launcher."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from gpr_lightning.data.dataset import Dataset
from gpr_lightning.data.split_file import save_split
from gpr_lightning.errors import UserError
from gpr_lightning.settings.launcher import Launcher
from gpr_lightning.settings.run import RunSettings
from gpr_lightning.sweeps.forking import ForkServer
from gpr_lightning.sweeps.identity import claim, job_identity, locked
from gpr_lightning.sweeps.launchers.launch import living_launch
from gpr_lightning.sweeps.launchers.submission import follow, how_to_stop, submit
from gpr_lightning.sweeps.process import Work, run_in_process
from gpr_lightning.training.job import JobFolder


def make_ready(folder: JobFolder, settings: RunSettings, dataset: Dataset, data_identity: Any) -> None:
    claim(folder.path, job_identity(settings, data_identity))
    folder.write_settings(settings)
    save_split(dataset, folder.split)


def run_batch(
    out: Path,
    identity: dict[str, Any],
    launcher: Launcher,
    prepare: Callable[[], list[Work]],
    report: Callable[[], None] | None,
    server: ForkServer | None,
) -> bool:
    """Run the jobs that `prepare` makes ready in `out`, and then `report`. False: they are still running.

    Where an earlier command's jobs are queued or running, this waits for them before it prepares any.
    """
    wait = launcher.kind == "basic" or launcher.wait
    tried: set[JobFolder] = set()  # what was cancelled while we watched is not to start again
    while True:
        with locked(out):
            earlier = living_launch(out)
            claim(out, identity, in_use=earlier is not None)
            if earlier is None:
                work = [item for item in prepare() if item.folder not in tried]
                if launcher.kind == "basic" or not work:
                    for item in work:
                        print(f"\n{item.heading}", flush=True)
                        run_in_process(item, server=server)
                    if report:
                        report()
                    return True
                launch = submit(launcher, out.resolve(), work, report)
                break
        print("An earlier command's jobs are still queued or running here, so none is added yet.")
        print(how_to_stop(earlier), flush=True)
        if not wait:
            return False
        follow(earlier)
        tried.update(earlier.folders)

    print(how_to_stop(launch), flush=True)
    if not wait:
        return False
    follow(launch)
    if launch.report.exists():
        print(launch.report.read_text("utf-8"), end="")
    elif report:
        with locked(out):
            report()
    return True


def require_done(folders: list[JobFolder]) -> None:
    if unfinished := [folder for folder in folders if folder.status() != "done"]:
        causes = "".join(f"\n  {_cause(folder)}" for folder in unfinished)
        raise UserError(
            f"{len(unfinished)} of {len(folders)} jobs failed. The same command tries them again.{causes}"
        )


def _cause(folder: JobFolder) -> str:
    if folder.status() == "failed":
        return f"{folder.error}: " + folder.error.read_text("utf-8").strip().rpartition("\n")[2]
    return f"{folder.path}: it was stopped, or never started."
