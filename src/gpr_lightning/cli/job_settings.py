"""One job's overrides, composed and checked."""

import re
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser

from gpr_lightning.cli.arguments import RENAME_PREFIX
from gpr_lightning.cli.composition import Composer, key_of
from gpr_lightning.cli.validation import validated
from gpr_lightning.errors import UserError
from gpr_lightning.inference.model_card import read_card
from gpr_lightning.settings.launcher import Launcher
from gpr_lightning.settings.model import FREE_WHEN_FINE_TUNING, model_name
from gpr_lightning.settings.run import RunSettings


def job_settings(
    hydra: Composer, overrides: list[str], verbatim: dict[str, str | None], launcher: Launcher
) -> RunSettings:
    # Set afterwards, so that all seeds share one composition.
    seeds = [override for override in overrides if re.fullmatch(r"seed=[0-9]+", override)]
    config = hydra.compose([override for override in overrides if override not in seeds])
    if seeds:
        config["seed"] = int(seeds[-1].removeprefix("seed="))
    data = config["data"]
    for key, value in verbatim.items():
        if key.startswith(RENAME_PREFIX):
            data["rename"][key.removeprefix(RENAME_PREFIX)] = value
        else:
            (data if key.startswith("data.") else config)[key.removeprefix("data.")] = value
    for holder, name in ((data, "root"), (data, "groups"), (config, "init")):
        holder[name] = holder[name] and Path(holder[name]).expanduser().absolute()
    choosers = ("model",) if config.pop("search") else ("model", "experiment")
    del config["out"], config["table"]
    config["trainer"] |= _resources(launcher, config["trainer"], overrides)

    if not config["init"]:
        return validated(RunSettings, config)
    stored = read_card(config["init"]).network.model
    if not any(key_of(override) in choosers for override in overrides):
        config["model"] = stored.model_dump() | _model_switches(overrides)
    settings = validated(RunSettings, config)
    theirs, ours = (model.model_dump(exclude=FREE_WHEN_FINE_TUNING) for model in (stored, settings.model))
    if theirs != ours:
        raise UserError(
            f"{settings.init} holds {model_name(stored)}, and this run asks for another network or other "
            "switches. Leave out the model settings, and the file's own are used."
        )
    return settings


def _resources(launcher: Launcher, trainer: dict[str, Any], overrides: list[str]) -> dict[str, Any]:
    """The trainer's settings that follow from the launcher's, so that the user need give only one of them."""
    if launcher.kind == "basic":
        return {}
    chosen = trainer["devices"] != 1 or "trainer.devices" in map(key_of, overrides)
    ranks = {
        "trainer.devices": chosen and trainer["devices"],
        "hydra.launcher.tasks_per_node": launcher.tasks_per_node,
        "hydra.launcher.gpus_per_node": launcher.gpus_per_node,
    }
    stated = {f"{name}={count}": count for name, count in ranks.items() if count}
    if any(count != next(iter(stated.values())) for count in stated.values()):
        raise UserError(f"{' and '.join(stated)} disagree. Each gives the ranks per node, so one is enough.")
    resources = {"nodes": launcher.nodes if launcher.kind == "slurm" else 1}
    resources |= {"devices": next(iter(stated.values()))} if stated and not chosen else {}
    if launcher.gpus_per_node is None:
        return resources
    accelerator = "cuda" if launcher.gpus_per_node else "cpu"
    if trainer["accelerator"] not in ("auto", accelerator):
        raise UserError(
            f"hydra.launcher.gpus_per_node={launcher.gpus_per_node} and "
            f"trainer.accelerator={trainer['accelerator']} disagree. Leave out one of them."
        )
    return {**resources, "accelerator": accelerator}


def _model_switches(overrides: list[str]) -> dict[str, Any]:
    parsed = OverridesParser.create().parse_overrides(
        [item for item in overrides if item.startswith("model.")]
    )
    return {override.key_or_group.removeprefix("model."): override.value() for override in parsed}
