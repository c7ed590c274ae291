"""One job in a process of its own, so that no crash, leak or DDP relaunch reaches the other jobs."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from gpr_lightning.files import write_text
from gpr_lightning.settings.launcher import Launcher
from gpr_lightning.sweeps.forking import ForkServer
from gpr_lightning.training.job import JobFolder
from gpr_lightning.training.worker import COMMAND, LAUNCHER_VARIABLE

SECONDS_TO_STOP = 10
# Left by an enclosing launcher, these would make the job take itself for one rank of many.
_RANK_VARIABLES = (
    "LOCAL_RANK", "RANK", "NODE_RANK", "GROUP_RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT",
)  # fmt: skip
# Otherwise glibc returns each step's tensors to the system, and the next step faults their pages in again.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}


class Work(NamedTuple):
    """A job whose folder holds its settings and its split. `variant` and `group` name it in W&B."""

    folder: JobFolder
    variant: str
    group: str | None
    heading: str


def fork_server(launcher: Launcher) -> AbstractContextManager[ForkServer | None]:
    """For jobs that run one after another, where forking is safe."""
    if launcher.kind == "basic" and sys.platform == "linux":
        return closing(ForkServer(_environment()))
    return nullcontext()


def run_in_process(
    work: Work,
    variables: Mapping[str, str] | None = None,
    log: Path | None = None,
    minutes: float | None = None,
    server: ForkServer | None = None,
) -> None:
    """Return when the job is done or has failed. Only Ctrl-C raises."""
    folder = work.folder
    if folder.status() == "done":
        return
    folder.error.unlink(missing_ok=True)
    arguments = [str(folder.path.resolve()), work.variant, *([work.group] if work.group else [])]
    process: subprocess.Popen[bytes] | ForkServer
    if server:
        (process := server).start(arguments)
    else:
        with log.open("ab") if log else nullcontext() as output:
            environment = _environment() | dict(variables or {})
            process = subprocess.Popen([*COMMAND, *arguments], env=environment, stdout=output, stderr=output)
    try:
        cause = _cause(process.wait(minutes and minutes * 60))
    except subprocess.TimeoutExpired:
        cause = f"ran for longer than hydra.launcher.timeout_min={minutes:g}"
    except KeyboardInterrupt:
        process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_TO_STOP)
        folder.error.unlink(missing_ok=True)
        raise
    finally:
        process.kill()
        process.wait()
    # Under Slurm, the other ranks end well before the first has written the results.
    if cause and folder.status() not in ("done", "failed"):
        with suppress(FileNotFoundError):  # another rank's task wrote it at the same moment
            write_text(folder.error, f"The training process {cause}.\n")


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in _RANK_VARIABLES}
    return {
        **KEEP_MEMORY,
        **inherited,
        LAUNCHER_VARIABLE: str(os.getpid()),
        # Keeps a file such as ./torch.py, in a dataset that one stands in, from being imported.
        "PYTHONSAFEPATH": "1",
        "PYTHONIOENCODING": f"{sys.stdout.encoding}:backslashreplace",
    }


def _cause(code: int) -> str | None:
    if code == 0:
        return None
    return (
        f"was killed by signal {-code}, perhaps for lack of memory" if code < 0 else f"ended with code {code}"
    )
