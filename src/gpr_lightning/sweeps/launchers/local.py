"""Jobs side by side on this machine, under one submitit job that also builds the table."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import SimpleQueue

import submitit

from gpr_lightning.errors import UserError
from gpr_lightning.machine import usable_cores
from gpr_lightning.settings.launcher import LocalLauncher
from gpr_lightning.settings.run import TrainerSettings
from gpr_lightning.sweeps.launchers.launch import Launch
from gpr_lightning.sweeps.process import Work, run_in_process
from gpr_lightning.training.worker import CORES_VARIABLE

# submitit wants a limit for the whole, and the user's is for each job.
YEAR_IN_MINUTES = 365 * 24 * 60

Slot = dict[str, str]


def share_machine(launcher: LocalLauncher, trainer: TrainerSettings, jobs: int) -> list[Slot]:
    """For each job that can run at once, the environment variables that give it its GPUs and threads."""
    ranks, cores = trainer.devices, usable_cores()
    gpus = [] if trainer.accelerator == "cpu" else _visible_gpus()
    if gpus:
        room = len(gpus) // ranks
    else:
        room = launcher.array_parallelism or cores // (ranks * (launcher.cpus_per_task or 1))
    slots = max(min(room, jobs, launcher.array_parallelism or jobs), 1)
    threads = launcher.cpus_per_task or max(cores // (slots * ranks), 1)
    return [
        {
            "CUDA_VISIBLE_DEVICES": ",".join(gpus[slot * ranks : (slot + 1) * ranks]),
            "OMP_NUM_THREADS": str(threads),
            CORES_VARIABLE: str(threads),
        }
        for slot in range(slots)
    ]


def _visible_gpus() -> list[str]:
    import torch  # here, so that the process that only supervises need not load it

    count, visible = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else [str(index) for index in range(count)]


def submit_local(
    launcher: LocalLauncher, launch: Launch, work: list[Work], report: Callable[[], None] | None
) -> None:
    trainers = [item.folder.read_settings().trainer for item in work]
    largest = max(trainers, key=lambda trainer: (trainer.accelerator != "cpu", trainer.devices))
    slots = share_machine(launcher, largest, len(work))
    executor = submitit.LocalExecutor(launch.path)
    executor.update_parameters(timeout_min=YEAR_IN_MINUTES, stderr_to_stdout=True)
    with _detaching():
        job = executor.submit(_supervise, launch, work, slots, launcher.timeout_min, report)
    try:
        while not launch.is_alive() and not launch.ended.exists():
            if job.done():
                raise UserError(f"The jobs could not be started. The cause is in {job.paths.stdout}.")
            time.sleep(0.1)
    except KeyboardInterrupt:
        launch.ended.touch()
        raise
    print(f"Started {len(work)} jobs, {len(slots)} at a time. Each writes log.txt in its folder.", flush=True)


@contextmanager
def _detaching() -> Iterator[None]:
    """What starts in this block outlives the terminal, holds no pipe open, and never sees Ctrl-C itself."""
    with ExitStack() as undo, Path(os.devnull).open("wb") as nowhere:
        for number in (signal.SIGHUP, signal.SIGINT):
            undo.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        for stream in (1, 2):
            saved = os.dup(stream)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, stream)
            os.dup2(nowhere.fileno(), stream)
        yield


def _supervise(
    launch: Launch,
    work: list[Work],
    slots: list[Slot],
    minutes: float | None,
    report: Callable[[], None] | None,
) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # submitit would ignore it
    free: SimpleQueue[Slot] = SimpleQueue()
    for slot in slots:
        free.put(slot)

    def run(item: Work) -> None:
        slot = free.get()
        try:
            run_in_process(item, slot, item.folder.log, minutes)
        finally:
            free.put(slot)

    def stop_when_told() -> None:
        while not launch.ended.exists():
            time.sleep(0.1)
        os._exit(0)  # the workers end with their parent

    with launch.lock():
        threading.Thread(target=stop_when_told, daemon=True).start()
        with ThreadPoolExecutor(len(slots)) as pool:
            list(pool.map(run, work))
        launch.finish(report)
