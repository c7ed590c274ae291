"""Hands jobs to a launcher, and follows them until they end."""

import os
import shlex
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from gpr_lightning.errors import UserError
from gpr_lightning.settings.launcher import LocalLauncher, SlurmLauncher
from gpr_lightning.sweeps.launchers.launch import Launch
from gpr_lightning.sweeps.process import Work

# Seconds between two looks. Slurm's controller serves everyone, so it is asked ever less often.
FIRST_PAUSE, LONGEST_PAUSE = 0.2, 30


def submit(
    launcher: LocalLauncher | SlurmLauncher, out: Path, work: list[Work], report: Callable[[], None] | None
) -> Launch:
    """`report` runs after the last job, whether or not this process still lives."""
    if "%" in str(out):
        raise UserError(f"submitit would take the % in {out} for a pattern. Choose another out=.")
    from submitit.helpers import clean_env

    from gpr_lightning.sweeps.launchers.local import submit_local
    from gpr_lightning.sweeps.launchers.slurm import submit_slurm

    name = launcher.name if launcher.kind == "slurm" else "local"
    launch = Launch.create(out, name, launcher.kind, [item.folder.path.resolve() for item in work])
    for item in work:
        item.folder.error.unlink(missing_ok=True)
    os.environ["PYTHONSAFEPATH"] = "1"  # nothing is to be imported from the working directory
    # Inside an allocation, the new jobs would inherit its variables. The user's own settings for Slurm stay.
    own = {key: value for key, value in os.environ.items() if key.startswith(("SBATCH_", "SLURM_CONF"))}
    with clean_env():
        os.environ.update(own)
        if launcher.kind == "slurm":
            submit_slurm(launcher, launch, work, report)
        else:
            submit_local(launcher, launch, work, report)
    return launch


def how_to_stop(launch: Launch) -> str:
    way = (
        f"scancel --name {launch.path.name}"
        if launch.on_slurm
        else f"Ctrl-C while the command waits, or touch {shlex.quote(str(launch.ended))}"
    )
    return f"The jobs go on if this shell ends, and the same command finds them again.\nTo stop them: {way}"


def follow(launch: Launch) -> None:
    """Return when the launch has ended. Ctrl-C stops local jobs, and leaves Slurm's in the queue."""
    folders, shown, pause = launch.folders, "", FIRST_PAUSE
    try:
        while launch.is_alive():
            counts = Counter(folder.status() for folder in folders)
            line = f"{counts['done']} of {len(folders)} jobs done"
            line += f", {counts['failed']} failed" if counts["failed"] else ""
            if line != shown:
                print(shown := line, flush=True)
            time.sleep(pause)
            pause = min(pause * 1.1, LONGEST_PAUSE if launch.on_slurm else 1)
    except KeyboardInterrupt:
        if launch.on_slurm:
            print(f"\n{how_to_stop(launch)}")
        else:
            launch.ended.touch()
            with launch.lock():
                pass
        raise
    launch.ended.touch()
