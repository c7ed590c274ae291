"""The training command: settings in Hydra's grammar, to one run or a sweep."""

import argparse
from pathlib import Path

import yaml

from gpr_lightning.cli.expansion import expand
from gpr_lightning.errors import UserError, require_extra
from gpr_lightning.sweeps.process import fork_server


def train(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="gpr-lightning", add_help=False, allow_abbrev=False)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("--cfg", "-c", choices=["job"])
    parser.add_argument("--multirun", "-m", action="store_true")  # Hydra's habit; lists sweep without it
    options, unknown = parser.parse_known_intermixed_args(arguments)
    if unknown:
        raise UserError(f"Training takes settings such as out=DIR, not the option {unknown[0]}. See --help.")

    request = expand(options.settings, options.config_dir)
    if options.cfg:
        jobs = [{"variant": job.variant} | job.settings.model_dump(mode="json") for job in request.jobs]
        if request.launcher.kind != "basic":
            jobs.append({"hydra": {"launcher": request.launcher.model_dump(mode="json")}})
        if request.search:
            jobs.append({"search": request.search.settings.model_dump(mode="json")})
        print(yaml.safe_dump_all(jobs, sort_keys=False, allow_unicode=True), end="")
        return

    if request.launcher.kind != "basic":
        require_extra("cluster", "submitit")
    if any(job.settings.model.family == "rtdetr" for job in request.jobs) and not request.table:
        require_extra("rtdetr", "transformers")
    if request.search:
        require_extra("search", "optuna")
    with fork_server(request.launcher) as server:
        if request.search:
            from gpr_lightning.sweeps.search import run_search

            run_search(request, request.search, server)
        else:
            from gpr_lightning.sweeps.runner import run_request

            run_request(request, server)
