"""A Slurm array with an element per job and a task per rank, and a last job that builds the table."""

import shutil
import signal
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import submitit
from submitit.core.utils import FailedJobError

from gpr_lightning.errors import UserError
from gpr_lightning.settings.launcher import SlurmLauncher
from gpr_lightning.sweeps.launchers.launch import Launch
from gpr_lightning.sweeps.process import Work, run_in_process
from gpr_lightning.training.job import Status
from gpr_lightning.training.worker import CORES_VARIABLE

REPORT_MINUTES = 60
LONGEST_GRACE_SECONDS = 3600
_SAME_FOR_REPORT = {"cpus_per_task", "mem_per_cpu", "account", "qos", "exclude", "comment", "setup"}
_SAME_IN_SUBMITIT = _SAME_FOR_REPORT | {
    "nodes", "mem_per_gpu", "array_parallelism", "signal_delay_s", "partition", "constraint", "gres",
}  # fmt: skip


class Rank(submitit.helpers.Checkpointable):
    """submitit requeues a `Checkpointable` with the same arguments, and the job resumes from its folder."""

    def __call__(self, work: Work, cores: int) -> None:
        task, group = submitit.JobEnvironment(), submitit.helpers.TorchDistributedEnvironment()
        variables = {
            "MASTER_ADDR": group.master_addr,
            "MASTER_PORT": group.master_port,
            "NODE_RANK": task.node,
            "LOCAL_RANK": task.local_rank,
            "RANK": task.global_rank,
            "OMP_NUM_THREADS": cores,
            CORES_VARIABLE: cores,
        }
        # Slurm sends this to every process when it pre-empts or cancels, and after another rank's failure.
        at_sigterm: list[Status] = []
        signal.signal(signal.SIGTERM, lambda *_: at_sigterm.append(work.folder.status()))
        log = work.folder.log if task.global_rank == 0 else None
        run_in_process(work, {name: str(value) for name, value in variables.items()}, log)
        if at_sigterm and work.folder.status() != "done":
            if at_sigterm[0] != "failed":
                work.folder.error.unlink(missing_ok=True)  # being stopped is no fault of the job
            # A job that ends during its grace time counts as complete, and is not requeued.
            time.sleep(LONGEST_GRACE_SECONDS)
        elif work.folder.status() == "failed":
            raise SystemExit(1)  # so that Slurm ends the other ranks, and lists the job as failed


def submit_slurm(
    launcher: SlurmLauncher, launch: Launch, work: list[Work], report: Callable[[], None] | None
) -> None:
    if not shutil.which("sbatch"):
        raise UserError("There is no sbatch here. Run this on a Slurm login node, or use submitit_local.")
    # The elements of an array all get the same resources.
    by_need = defaultdict(list)
    for item in work:
        trainer = item.folder.read_settings().trainer
        by_need[trainer.devices, trainer.accelerator == "cuda"].append(item)

    arrays = []
    try:
        for (ranks, on_gpu), items in by_need.items():
            executor = _executor(launcher, launch, _training_parameters(launcher, ranks, on_gpu))
            jobs = executor.map_array(Rank(), items, [launcher.cpus_per_task] * len(items))
            arrays.append(jobs[0].job_id.partition("_")[0])
    except FailedJobError as error:
        raise UserError(f"Slurm refused the jobs. Check the hydra.launcher settings.\n{error}") from None
    print(f"Queued {len(work)} jobs as {', '.join(arrays)}. Each writes log.txt in its folder.", flush=True)
    if not any(on_gpu for _, on_gpu in by_need) and not launcher.gres and launcher.gpus_per_node is None:
        print("note: they ask for no GPU. Set hydra.launcher.gpus_per_node for that.")
    if report:
        try:
            _executor(launcher, launch, _report_parameters(launcher, arrays)).submit(launch.finish, report)
        except FailedJobError as error:
            print(
                "warning: Slurm refused the job that builds the table, so only this command can build it, "
                f"now or when run again. hydra.launcher.report_partition may help.\n{error}"
            )


def _executor(launcher: SlurmLauncher, launch: Launch, parameters: dict[str, Any]) -> submitit.SlurmExecutor:
    executor = submitit.SlurmExecutor(launch.path, max_num_timeout=launcher.max_num_timeout)
    executor.update_parameters(job_name=launch.path.name, stderr_to_stdout=True, **parameters)
    return executor


def _training_parameters(launcher: SlurmLauncher, ranks: int, on_gpu: bool) -> dict[str, Any]:
    return launcher.model_dump(mode="json", include=_SAME_IN_SUBMITIT) | {
        "time": launcher.timeout_min,
        "ntasks_per_node": ranks,
        "gpus_per_node": ranks if on_gpu and not launcher.gres else None,
        "mem": _memory(launcher),
        # Some Slurm releases do not pass the job's cpus-per-task on to srun.
        "srun_args": ["--kill-on-bad-exit", f"--cpus-per-task={launcher.cpus_per_task}", *launcher.srun_args],
        "additional_parameters": _flags({"requeue": True} | launcher.additional_parameters),
    }


def _report_parameters(launcher: SlurmLauncher, arrays: list[str]) -> dict[str, Any]:
    """The user's account and the like, without any option that asks for GPUs or more tasks."""
    flags = {
        name: value
        for name, value in _flags(launcher.additional_parameters).items()
        if not any(word in name for word in ("gpu", "gres", "task", "nodes", "exclusive", "dependency"))
    }
    return launcher.model_dump(mode="json", include=_SAME_FOR_REPORT) | {
        "partition": launcher.report_partition or launcher.partition,
        "time": min(launcher.timeout_min, REPORT_MINUTES),
        "mem": _memory(launcher),
        "signal_delay_s": 1,
        "dependency": "afterany:" + ":".join(arrays),
        "additional_parameters": flags,
    }


def _memory(launcher: SlurmLauncher) -> str | None:
    return f"{round(launcher.mem_gb * 1024)}M" if launcher.mem_gb else None


def _flags(parameters: dict[str, Any]) -> dict[str, Any]:
    return {name.replace("-", "_"): value for name, value in parameters.items() if value is not False}
