"""Where jobs run. The names are those of Hydra's submitit launchers, and none is part of a job's identity."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, StrictBool

from gpr_lightning.settings.base import Settings

# Each becomes one line of a batch script.
Line = Annotated[str, Field(pattern=r"^[^\n\r]*$", coerce_numbers_to_str=True)]
Flag = Annotated[str, Field(pattern=r"^[a-z][a-z_-]*$")]


class BasicLauncher(Settings):
    """One job after another, in the foreground."""

    kind: Literal["basic"] = "basic"


class _Submitit(Settings):
    """A task is one rank. `tasks_per_node` and `gpus_per_node` are other ways to set trainer.devices."""

    tasks_per_node: PositiveInt | None
    gpus_per_node: NonNegativeInt | None
    wait: bool


class LocalLauncher(_Submitit):
    kind: Literal["local"]
    timeout_min: PositiveFloat | None
    cpus_per_task: PositiveInt | None
    array_parallelism: PositiveInt | None


class SlurmLauncher(_Submitit):
    kind: Literal["slurm"]
    name: Annotated[str, Field(pattern=r"^\w[\w.+-]*$", max_length=60, coerce_numbers_to_str=True)]
    nodes: PositiveInt
    timeout_min: PositiveInt
    cpus_per_task: PositiveInt
    mem_gb: PositiveFloat | None
    mem_per_cpu: Line | None
    mem_per_gpu: Line | None
    array_parallelism: PositiveInt
    max_num_timeout: NonNegativeInt
    signal_delay_s: PositiveInt
    partition: Line | None
    report_partition: Line | None
    account: Line | None
    qos: Line | None
    constraint: Line | None
    exclude: Line | None
    gres: Line | None
    comment: Line | None
    setup: tuple[str, ...]
    srun_args: tuple[str, ...]
    additional_parameters: dict[Flag, StrictBool | Line]


Launcher = Annotated[BasicLauncher | LocalLauncher | SlurmLauncher, Field(discriminator="kind")]
