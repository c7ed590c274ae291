"""One job in a process of its own, so that no crash, leak or DDP relaunch reaches the other jobs."""

import os
import subprocess
import sys
from contextlib import suppress

from gpr_lightning.files import write_text
from gpr_lightning.training.job import JobFolder
from gpr_lightning.training.worker import LAUNCHER_VARIABLE

SECONDS_TO_STOP = 10
# Left by an enclosing launcher, these would make the job take itself for one rank of many.
_RANK_VARIABLES = ("LOCAL_RANK", "RANK", "NODE_RANK", "GROUP_RANK", "WORLD_SIZE")
# Otherwise glibc returns each step's tensors to the system, and the next step faults their pages in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**31 - 1)}


def run_in_process(folder: JobFolder, variant: str, group: str | None) -> None:
    """Return when the job is done or has failed. Only Ctrl-C raises."""
    folder.error.unlink(missing_ok=True)
    environment = _KEEP_MEMORY | {
        name: value for name, value in os.environ.items() if name not in _RANK_VARIABLES
    }
    # PYTHONSAFEPATH keeps a file such as ./torch.py, in a dataset that one stands in, from being imported.
    environment |= {LAUNCHER_VARIABLE: str(os.getpid()), "PYTHONSAFEPATH": "1"}
    environment["PYTHONIOENCODING"] = f"{sys.stdout.encoding}:backslashreplace"
    arguments = [str(folder.path.resolve()), variant, *([group] if group else [])]
    process = subprocess.Popen(
        [sys.executable, "-m", "gpr_lightning.training.worker", *arguments], env=environment
    )
    try:
        code = process.wait()
    except KeyboardInterrupt:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(SECONDS_TO_STOP)
        folder.error.unlink(missing_ok=True)
        raise
    finally:
        process.kill()
    if folder.status() not in ("done", "failed"):
        cause = (
            f"was killed by signal {-code}, perhaps for lack of memory"
            if code < 0
            else f"ended with code {code}"
        )
        write_text(folder.error, f"The training process {cause}.\n")
