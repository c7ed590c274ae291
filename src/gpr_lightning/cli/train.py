"""The training command: settings in Hydra's grammar, to one run or a sweep."""

import argparse
from pathlib import Path

import yaml

from gpr_lightning.cli.expansion import expand


def train(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="gpr-lightning", add_help=False, allow_abbrev=False)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("--cfg", "-c", choices=["job"])
    parser.add_argument("--multirun", "-m", action="store_true")  # Hydra's habit; lists sweep without it
    options = parser.parse_intermixed_args(arguments)

    request = expand(options.settings, options.config_dir)
    if options.cfg:
        jobs = [{"variant": job.variant} | job.settings.model_dump(mode="json") for job in request.jobs]
        print(yaml.safe_dump_all(jobs, sort_keys=False, allow_unicode=True), end="")
        return

    from gpr_lightning.sweeps.runner import run_request

    run_request(request)
