"""A command's settings, expanded into checked jobs: the experiment's rows times every list."""

import itertools
import math
import re
from pathlib import Path

from gpr_lightning.cli.arguments import MAX_JOBS, Arguments, parse
from gpr_lightning.cli.composition import Composer, composer, key_of
from gpr_lightning.cli.job_settings import job_settings
from gpr_lightning.cli.search_space import corners, search_space
from gpr_lightning.cli.validation import validated
from gpr_lightning.errors import UserError
from gpr_lightning.settings.launcher import Launcher
from gpr_lightning.settings.model import model_name
from gpr_lightning.settings.run import RunSettings
from gpr_lightning.settings.search import SearchSettings
from gpr_lightning.settings.table import Row, TableSettings
from gpr_lightning.sweeps.request import Job, Request, Search

# Lists of these repeat a row, where any other list makes more rows.
REPEATS = ("seed", "data.fold")
TOO_MANY = f"These lists make more than {MAX_JOBS} jobs. Split them over several commands."


def expand(arguments: list[str], config_dir: Path | None = None) -> Request:
    given = parse(arguments)
    whole = [key for key in given.axes if re.match(r"(experiment|table|search|hydra)\b", key)]
    if several := [key for key in whole if len(given.axes[key]) > 1]:
        raise UserError(f"Give one {several[0]} per command.")

    with composer(config_dir) as hydra:
        first = hydra.compose([given.axes[key][0] for key in whole if not key.startswith("hydra")])
        launcher = hydra.launcher([given.axes[key][0] for key in whole if key.startswith(("hydra", "exp"))])
        table = validated(TableSettings, first["table"] or {}, "table")
        if not first["search"]:
            jobs = _jobs(hydra, given, table.rows, launcher)
    out = given.verbatim.get("out", first["out"])
    folder = Path(out).expanduser() if out else None
    if not first["search"]:
        is_sweep = table.rows or len(jobs) > 1 or jobs[0].settings.data.folds
        return Request(jobs, table if is_sweep else None, folder, launcher)

    if table.rows:
        raise UserError("A search writes no table. Put the models to choose from in a list: model=A,B.")
    settings = validated(SearchSettings, first["search"], "search")
    space = search_space(settings, given)
    shared = [argument for argument in arguments if key_of(argument) not in space]

    def jobs_for(own: list[str]) -> list[Job]:
        with composer(config_dir) as hydra:
            return _jobs(hydra, parse(shared + own), {}, launcher)

    # The ends of every range are checked before any trial runs.
    try:
        jobs, *_ = [jobs_for(corner) for corner in corners(space)]
    except UserError as error:
        raise UserError(f"{error}\nThis search varies {', '.join(space)}; see search.space.") from None
    if jobs[0].settings.data.folds:
        raise UserError("A search cannot use data.folds: one fold validates on another's test images.")
    return Request(jobs, None, folder, launcher, Search(settings, space, shared, jobs_for))


def _jobs(hydra: Composer, given: Arguments, rows: dict[str, Row], launcher: Launcher) -> list[Job]:
    if given.intervals:
        raise UserError(
            f"{min(given.intervals)} needs a list of values. An interval needs +experiment=search."
        )
    axes = {key: choices for key, choices in given.axes.items() if not key.startswith("hydra")}
    rows = rows or {"": Row(label="")}
    if math.prod([len(rows), *map(len, axes.values())]) > MAX_JOBS:
        raise UserError(TOO_MANY)
    if fixed := sorted({key_of(override) for row in rows.values() for override in row.overrides} & set(axes)):
        raise UserError(
            f"This experiment sets {fixed[0]} for its rows. Leave out either it or the experiment."
        )
    swept = [key for key, choices in axes.items() if len(choices) > 1 and key not in REPEATS]
    repeats_last = [axes[key] for key in sorted(axes, key=lambda key: key in REPEATS)]

    jobs = []
    for (name, row), combination in itertools.product(rows.items(), itertools.product(*repeats_last)):
        extras = [override for override in combination if key_of(override) in swept]
        settings = job_settings(hydra, [*row.overrides, *combination], given.verbatim, launcher)
        variant = "-".join(filter(None, [name, *map(_slug, extras)])) or model_name(settings.model)
        label = ", ".join(filter(None, [row.label, *extras])) or model_name(settings.model)
        jobs += [Job(variant, label, fold) for fold in _folds(settings)]
        if len(jobs) > MAX_JOBS:
            raise UserError(TOO_MANY)
    if len({(job.variant.casefold(), job.settings.seed, job.settings.data.fold) for job in jobs}) < len(jobs):
        raise UserError("Two of these jobs would share a folder. Check the lists for a repeated value.")
    return jobs


def _folds(settings: RunSettings) -> list[RunSettings]:
    data = settings.data
    if not data.folds or data.fold is not None:
        return [settings]
    return [settings.model_copy(update={"data": data.at_fold(fold)}) for fold in range(data.folds)]


def _slug(override: str) -> str:
    key, _, value = override.partition("=")
    text = value if "." not in key else f"{key.rpartition('.')[2]}_{value}"
    return re.sub(r"[^\w-]+", "_", text).strip("_-")[:60]
