"""The files of one submission. They let any later command see what is still queued or running."""

import io
import secrets
import subprocess
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from gpr_lightning.errors import UserError
from gpr_lightning.files import read_json, write_json, write_text
from gpr_lightning.training.job import FORMAT_VERSION, JobFolder

LAUNCHES = "launches"
RECORD = "launch.json"


@dataclass(frozen=True)
class Launch:
    """`path` also holds submitit's scripts and logs, and its name is that of the jobs in Slurm."""

    path: Path

    @classmethod
    def create(cls, out: Path, name: str, kind: str, folders: list[Path]) -> Self:
        """Comes before the submission, so that no job can exist without its record."""
        launch = cls(out / LAUNCHES / f"{name}-{secrets.token_hex(4)}")
        jobs = [folder.relative_to(out).as_posix() for folder in folders]
        write_json(launch.path / RECORD, {"format_version": FORMAT_VERSION, "kind": kind, "jobs": jobs})
        return launch

    @property
    def on_slurm(self) -> bool:
        return read_json(self.path / RECORD)["kind"] == "slurm"

    @property
    def folders(self) -> list[JobFolder]:
        return [JobFolder(self.path.parents[1] / job) for job in read_json(self.path / RECORD)["jobs"]]

    @property
    def ended(self) -> Path:
        """Once this exists, local jobs stop and Slurm is no longer asked."""
        return self.path / "ended"

    @property
    def report(self) -> Path:
        """What building the table printed."""
        return self.path / "report.txt"

    def lock(self) -> FileLock:
        """Held by the process that runs local jobs."""
        return FileLock(self.path / ".lock")

    def is_alive(self) -> bool:
        if self.on_slurm:
            return not self.ended.exists() and bool(self._queued())
        try:
            with self.lock().acquire(blocking=False):
                return False
        except Timeout:
            return True

    def finish(self, report: Callable[[], None] | None) -> None:
        if report:
            with redirect_stdout(io.StringIO()) as printed:
                report()
            write_text(self.report, printed.getvalue())
        self.ended.touch()

    def _queued(self) -> list[str]:
        # Unlike sacct, which submitit would ask, squeue needs no accounting database.
        line = ["squeue", "--all", "--noheader", "--format=%i", f"--name={self.path.name}"]
        try:
            return subprocess.run(line, check=True, capture_output=True, text=True).stdout.split()
        except (OSError, subprocess.CalledProcessError) as error:
            raise UserError(
                f"Cannot ask Slurm whether the jobs named {self.path.name} have ended: "
                f"{str(getattr(error, 'stderr', error)).strip()}. Try again where squeue works, "
                f"or delete {self.path} if you know that they have."
            ) from None


def living_launch(out: Path) -> Launch | None:
    """Call this with `out` locked. It closes the launches that died, so none of them can start late."""
    for record in sorted(out.glob(f"{LAUNCHES}/*/{RECORD}")):
        launch = Launch(record.parent)
        if launch.is_alive():
            return launch
        launch.ended.touch()
    return None
