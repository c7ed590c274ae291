"""The entry point: tools take ordinary flags, and everything else is a training command for Hydra."""

import atexit
import gc
import io
import sys
from importlib.metadata import version

import typer

from gpr_lightning.cli.check import check
from gpr_lightning.cli.convert import convert
from gpr_lightning.cli.evaluate import evaluate
from gpr_lightning.cli.export import export
from gpr_lightning.cli.info import info
from gpr_lightning.cli.predict import predict
from gpr_lightning.cli.report import report
from gpr_lightning.cli.simulate import simulate
from gpr_lightning.errors import UserError

TRAINING_HELP = """\
Find hidden road defects in ground-penetrating radar scans.

To train, give settings instead of a command:

\b
  gpr-lightning +experiment=ablation_oem budget=quick    a table, on simulated data
  gpr-lightning +experiment=ablation_sesm data.root=DIR seed=0,1,2
  gpr-lightning model=oem_hwnet data.root=DIR out=runs/a
  gpr-lightning +experiment=search data.root=DIR         tune on validation

\b
  +experiment      ablation_oem, ablation_sesm, baselines_oem, baselines_sesm, attention_sesm,
                   blocks_sesm, necks_sesm, oem_readings, wavelets, search
  model            gpr_net (default), oem_hwnet, sesm_yolo, yolov8n, or another baseline
  data             interlayer (default) or crack_cavity, both simulated
  data.root        a folder of images with YOLO, Pascal VOC, COCO or LabelMe labels
  data.folds       K, for grouped cross-validation
  recipe           strip (default) or paper
  budget           smoke, quick, standard (default), long
  seed             0 by default; a list repeats every row
  init             a model file to fine-tune from
  out              by default a folder under runs/ that follows from the settings
  trainer.devices  how many GPUs, or CPU processes, share each batch
  hydra/launcher   submitit_local (jobs side by side) or submitit_slurm
  wandb.mode       offline (default), online, disabled

Add --cfg job to see every setting, or --config-dir DIR to use your own experiments.
"""

tools = typer.Typer(
    help=TRAINING_HELP,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for tool in (simulate, check, evaluate, report, info, convert, predict, export):
    tools.command()(tool)


def main() -> None:
    # Searching the libraries' objects for garbage, as they load and at exit, is a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a class name may not fit the terminal's encoding
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(version("gpr-lightning"))
        return
    if arguments[:1] == ["train"]:  # a natural guess
        arguments = arguments[1:]
    trains = bool(arguments) and ("=" in arguments[0] or arguments[0].startswith("-"))
    try:
        if trains and not {"-h", "--help"} & set(arguments):
            from gpr_lightning.cli.train import train

            train(arguments)
        else:
            tools(["--help"] if trains else arguments, prog_name="gpr-lightning")
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        advice = " The same command continues from the last validation." if trains else ""
        print(f"\nInterrupted.{advice}", file=sys.stderr)
        sys.exit(130)
