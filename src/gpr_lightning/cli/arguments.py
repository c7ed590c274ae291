"""A training command's arguments, in Hydra's grammar."""

import itertools
from typing import NamedTuple

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep
from hydra.errors import HydraException

from gpr_lightning.cli.composition import key_of, quoted
from gpr_lightning.errors import UserError
from gpr_lightning.settings.search import Interval

# Hydra's grammar rejects many real file and class names, so these are taken as typed and never as lists.
VERBATIM_KEYS = ("data.root", "data.groups", "data.group_pattern", "init", "out")
RENAME_PREFIX = "data.rename."
MAX_JOBS = 1000


class Arguments(NamedTuple):
    verbatim: dict[str, str | None]
    axes: dict[str, list[str]]  # for each key, its one or several overrides
    intervals: dict[str, Interval]


def parse(arguments: list[str]) -> Arguments:
    verbatim, axes, intervals = parsed = Arguments({}, {}, {})
    parser = OverridesParser.create()
    for argument in arguments:
        key, value = key_of(argument), argument.partition("=")[2]
        if not value or argument.startswith("~"):
            raise UserError(
                f"{argument!r} is not of the form setting=value. Put quotes around a path with spaces."
            )
        if any(key in part for part in parsed):
            raise UserError(f"{key} is given twice. For several values, write a list such as seed=0,1,2.")
        if key in VERBATIM_KEYS or key.startswith(RENAME_PREFIX):
            unquoted = value[1:-1] if value[0] == value[-1] and value[0] in "'\"" else value
            verbatim[key] = None if value == "null" else unquoted
            continue
        if value.endswith(","):
            raise UserError(f"{argument} ends in a comma. Write a list without spaces, as in seed=0,1,2.")
        try:
            (override,) = parser.parse_overrides([argument])
        except HydraException:
            raise UserError(
                f'Cannot read {argument}. Quote special characters: "{key}={quoted(value)}"'
            ) from None
        if isinstance(sweep := override.value(), IntervalSweep):
            assert sweep.start is not None
            assert sweep.end is not None
            intervals[key] = Interval(sweep.start, sweep.end, "log" in sweep.tags, isinstance(sweep.end, int))
            continue
        values = (
            itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1)
            if override.is_sweep_override()
            else [value]
        )
        axes[key] = [f"{key}={choice}" for choice in values]
        if not axes[key]:
            raise UserError(f"{argument} gives no value.")
    return parsed
