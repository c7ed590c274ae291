"""A command's settings, expanded into checked jobs: the experiment's rows times every list."""

import itertools
import math
import re
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from gpr_lightning.cli.composition import Composer, composer, key_of, quoted, validated
from gpr_lightning.errors import UserError
from gpr_lightning.inference.model_card import read_card
from gpr_lightning.settings.model import model_name
from gpr_lightning.settings.run import RunSettings
from gpr_lightning.settings.table import Row, TableSettings
from gpr_lightning.sweeps.request import Job, Request

# Hydra's grammar rejects many real file and class names, so these are taken as typed and never as lists.
VERBATIM_KEYS = ("data.root", "data.groups", "data.group_pattern", "init", "out")
RENAME_PREFIX = "data.rename."
# Switches that leave the meaning of every weight as it is.
_FREE_WHEN_FINE_TUNING = {"mpdiou", "fast_haar"}
MAX_JOBS = 1000


def expand(arguments: list[str], config_dir: Path | None = None) -> Request:
    verbatim, axes = _parse(arguments)
    seeds = axes.pop("seed", [])
    if len(axes.get("experiment", [])) > 1:
        raise UserError("Give one experiment per command: each writes its own table.")
    swept = [key for key, choices in axes.items() if len(choices) > 1]

    with composer(config_dir) as hydra:
        first = hydra.compose(
            [axes[key][0] for key in axes if key.partition(".")[0] in ("experiment", "table")]
        )
        table = validated(TableSettings, first["table"] or {})
        rows = table.rows or {"": Row(label="")}
        if math.prod([len(rows), len(seeds), *map(len, axes.values())]) > MAX_JOBS:
            raise UserError(f"These lists make more than {MAX_JOBS} jobs. Split them over several commands.")
        if fixed := sorted(
            {key_of(override) for row in rows.values() for override in row.overrides} & axes.keys()
        ):
            raise UserError(
                f"This experiment sets {fixed[0]} for its rows. Leave out either it or the experiment."
            )

        jobs = []
        for (name, row), combination in itertools.product(rows.items(), itertools.product(*axes.values())):
            overrides = [*row.overrides, *combination]
            extras = [override for override in combination if key_of(override) in swept]
            variant = "-".join(filter(None, [name, *(_slug(extra) for extra in extras)]))
            label = ", ".join(filter(None, [row.label, *extras]))
            for seed in [[override] for override in seeds] or [[]]:
                settings = _settings(hydra, overrides + seed, verbatim)
                jobs.append(
                    Job(variant or model_name(settings.model), label or model_name(settings.model), settings)
                )

    if len({(job.variant.casefold(), job.settings.seed) for job in jobs}) < len(jobs):
        raise UserError("Two of these jobs would share a folder. Check the lists for a repeated value.")
    out = verbatim.get("out", first["out"])
    return Request(
        jobs, table if table.rows or len(jobs) > 1 else None, Path(out).expanduser() if out else None
    )


def _parse(arguments: list[str]) -> tuple[dict[str, str | None], dict[str, list[str]]]:
    """The verbatim values by key, and for every other key its one or several overrides."""
    verbatim: dict[str, str | None] = {}
    axes: dict[str, list[str]] = {}
    parser = OverridesParser.create()
    for argument in arguments:
        key, value = key_of(argument), argument.partition("=")[2]
        if not value or argument.startswith("~"):
            raise UserError(
                f"{argument!r} is not of the form setting=value. Put quotes around a path with spaces."
            )
        if key in verbatim or key in axes:
            raise UserError(f"{key} is given twice. For several values, write a list such as seed=0,1,2.")
        if key in VERBATIM_KEYS or key.startswith(RENAME_PREFIX):
            unquoted = value[1:-1] if value[0] == value[-1] and value[0] in "'\"" else value
            verbatim[key] = None if value == "null" else unquoted
            continue
        try:
            (override,) = parser.parse_overrides([argument])
        except HydraException:
            raise UserError(
                f'Cannot read {argument}. Quote special characters: "{key}={quoted(value)}"'
            ) from None
        if override.is_interval_sweep():
            raise UserError(f"{argument} is not a list of values.")
        values = (
            itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1)
            if override.is_sweep_override()
            else [value]
        )
        axes[key] = [f"{key}={choice}" for choice in values]
        if not axes[key]:
            raise UserError(f"{argument} gives no value.")
    return verbatim, axes


def _settings(hydra: Composer, overrides: list[str], verbatim: dict[str, str | None]) -> RunSettings:
    config = hydra.compose(overrides)
    data = config["data"]
    for key, value in verbatim.items():
        if key.startswith(RENAME_PREFIX):
            data["rename"][key.removeprefix(RENAME_PREFIX)] = value
        else:
            (data if key.startswith("data.") else config)[key.removeprefix("data.")] = value
    for holder, name in ((data, "root"), (data, "groups"), (config, "init")):
        holder[name] = holder[name] and Path(holder[name]).expanduser().absolute()
    del config["out"], config["table"]

    if not config["init"]:
        return validated(RunSettings, config)
    stored = read_card(config["init"]).network.model
    if not any(key_of(override) in ("model", "experiment") for override in overrides):
        config["model"] = stored.model_dump() | _model_switches(overrides)
    settings = validated(RunSettings, config)
    theirs, ours = (model.model_dump(exclude=_FREE_WHEN_FINE_TUNING) for model in (stored, settings.model))
    if theirs != ours:
        raise UserError(
            f"{settings.init} holds {model_name(stored)}, with other switches than this run's network. "
            "Leave out the model settings, and the file's own are used."
        )
    return settings


def _model_switches(overrides: list[str]) -> dict[str, Any]:
    parsed = OverridesParser.create().parse_overrides(
        [item for item in overrides if item.startswith("model.")]
    )
    return {override.key_or_group.removeprefix("model."): override.value() for override in parsed}


def _slug(override: str) -> str:
    key, _, value = override.partition("=")
    text = value if "." not in key else f"{key.rpartition('.')[2]}_{value}"
    return re.sub(r"[^\w-]+", "_", text).strip("_-")[:60]
