"""Hydra's composition of `conf/`, with errors that say what to type instead."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

import yaml
from hydra import compose, initialize_config_module
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import BaseModel, ValidationError

from gpr_lightning.errors import UserError

CONFIG_MODULE = "gpr_lightning.conf"
GROUPS = ("model", "data", "recipe", "budget", "experiment")

Checked = TypeVar("Checked", bound=BaseModel)


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def suggest(word: str, options: Iterable[str]) -> str:
    """A question naming the closest option, whether `word` is meant as all of it or as its last part."""
    by_spelling = {option.rpartition(".")[2]: option for option in options} | {
        option: option for option in options
    }
    close = difflib.get_close_matches(word.lower(), by_spelling, n=1)
    return f" Did you mean {by_spelling[close[0]]}?" if close else ""


@contextmanager
def composer(config_dir: Path | None) -> Iterator["Composer"]:
    with initialize_config_module(CONFIG_MODULE, version_base="1.3"):
        try:
            yield Composer(config_dir)
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            raise UserError(f"Cannot read the settings: {error}") from error


class Composer:
    def __init__(self, config_dir: Path | None) -> None:
        self.search_path = []
        if config_dir:
            _check_config_dir(config_dir)
            self.search_path = [f"hydra.searchpath=[{quoted(f'file://{config_dir.resolve()}')}]"]

    def compose(self, overrides: list[str]) -> dict[str, Any]:
        """The config as plain values. Hydra would accept any key after a `+`, so all are checked here."""
        choices = {
            key_of(override): override.partition("=")[2]
            for override in overrides
            if key_of(override) in GROUPS
        }
        for group, choice in choices.items():
            options = (
                GlobalHydra.instance()
                .config_loader()
                .get_group_options(group, overrides=self.search_path, config_name="config")
            )
            if choice not in options:
                hint = " For your own folder, write data.root=DIR." if group == "data" else ""
                raise UserError(
                    f"There is no {group} {choice!r}.{suggest(choice, options)} "
                    f"Choose from {', '.join(options)}.{hint}"
                )
        groups = [f"{'+' * (group == 'experiment')}{group}={choice}" for group, choice in choices.items()]
        base = self._compose(groups)

        known, values = [*GROUPS, *_leaf_keys(base)], []
        for override in overrides:
            key = key_of(override)
            if key not in known and not key.startswith("table."):
                hint = suggest(key, known) or " Add --cfg job to see all those of this model and recipe."
                raise UserError(f"There is no setting {key!r}.{hint}")
            if key not in GROUPS:
                values.append("++" + override.lstrip("+"))
        return self._compose(groups + values) if values else base

    def _compose(self, overrides: list[str]) -> dict[str, Any]:
        config = OmegaConf.to_container(compose("config", [*self.search_path, *overrides]), resolve=True)
        assert isinstance(config, dict)
        return {str(key): value for key, value in config.items()}


def validated(kind: type[Checked], values: Any) -> Checked:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            # Pydantic puts the tag of a union, such as "strip", into the path.
            key = ".".join(
                str(part) for part in fault["loc"] if part not in ("yolov5", "yolov8", "strip", "paper")
            )
            message = fault["msg"].removeprefix("Value error, ")
            faults.append(
                f"{key}={fault['input']!r}: {message}"
                if key and fault["type"] != "missing"
                else f"{key} {message}".strip()
            )
        raise UserError("Invalid settings: " + "; ".join(faults)) from None


def _leaf_keys(config: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in config.items():
        if isinstance(value, dict) and value:
            yield from _leaf_keys(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}"


def _check_config_dir(folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(f"--config-dir {folder} is not a folder.")
    for path in sorted(folder.glob("*/*.yaml")):
        if resources.files(CONFIG_MODULE).joinpath(*path.relative_to(folder).parts).is_file():
            raise UserError(f"{path} has the name of a built-in config, which would silently win. Rename it.")
