"""The process that runs one job: `python -m gpr_lightning.training.worker FOLDER VARIANT [GROUP]`.

Lightning starts further ranks by repeating this command, which is why it must not be the sweep's own.
"""

import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

from gpr_lightning.errors import UserError
from gpr_lightning.files import write_text
from gpr_lightning.training.job import JobFolder

COMMAND = (sys.executable, "-m", "gpr_lightning.training.worker")
LAUNCHER_VARIABLE = "GPR_LIGHTNING_LAUNCHER"
# A rank's share of the cores, where a launcher has decided it.
CORES_VARIABLE = "GPR_LIGHTNING_CORES"


def _exit_with_launcher() -> None:
    """End this process when the one that started it is gone, however that one died."""
    launcher = int(os.environ.get(LAUNCHER_VARIABLE, os.getppid()))
    os.environ[LAUNCHER_VARIABLE] = str(os.getpid())  # for the ranks that this process starts

    def watch() -> None:
        while os.getppid() == launcher:
            time.sleep(0.1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
        signal.signal(signal.SIGUSR2, signal.SIG_IGN)  # Slurm's warning of the time limit is for the launcher


def explain(error: Exception) -> str:
    """A sentence for the faults that a user can mend, and the traceback for the rest."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Mend that and run the same command again; the last complete state is kept."
    if isinstance(error, MemoryError) or any(
        text in str(error) for text in ("out of memory", "can't allocate memory")
    ):
        return "Out of memory. Free some and run the same command again, or lower recipe.batch_size."
    return "".join(traceback.format_exception(error))


def main(folder: str, variant: str, group: str | None = None) -> int:
    _exit_with_launcher()
    job = JobFolder(Path(folder))
    try:
        from gpr_lightning.training.fit import fit

        fit(job, variant, group)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        message = explain(error)
        print(f"error: {message}", file=sys.stderr)
        # Under DDP the first rank to fail knows the cause. On a full disk there is no room to say it.
        with suppress(OSError):
            if not job.error.exists():
                write_text(job.error, message + "\n")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
