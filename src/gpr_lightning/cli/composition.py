"""Hydra's composition of `conf/`, with errors that say what to type instead."""

import copy
import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_module
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from gpr_lightning.cli.validation import validated
from gpr_lightning.errors import UserError
from gpr_lightning.settings.launcher import BasicLauncher, Launcher

CONFIG_MODULE = "gpr_lightning.conf"
SETTING_OWNERS = {
    "model": ("gpr_net", "yolov5s", "oem_hwnet", "yolov8n", "sesm_yolo"),
    "recipe": ("strip", "paper"),
}
GROUPS = ("model", "data", "recipe", "budget", "experiment", "hydra/launcher")
# Below these, users name the keys.
OPEN_KEYS = ("table.", "hydra.launcher.additional_parameters.")

BASIC_LAUNCHER = "hydra._internal.core_plugins.basic_launcher.BasicLauncher"
CHOOSE_LAUNCHER = (
    "hydra.launcher settings need hydra/launcher=submitit_local or hydra/launcher=submitit_slurm."
)

# What other tools call some of the settings.
HABITS = {"lr": "learning_rate", "lr0": "learning_rate", "batch": "batch_size", "epochs": "budget"}


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def suggest(word: str, options: Iterable[str]) -> str:
    """A question naming the closest option, whether `word` is meant as all of it or as its last part."""
    by_spelling = {option.rpartition(".")[2]: option for option in options} | {
        option: option for option in options
    }
    # A swap of two letters misleads difflib, which would take "modle" for "mode".
    swapped = [spelling for spelling in by_spelling if sorted(spelling) == sorted(word.lower())]
    close = swapped or difflib.get_close_matches(word.lower(), by_spelling, n=1)
    return f" Did you mean {by_spelling[close[0]]}?" if close else ""


@contextmanager
def composer(config_dir: Path | None) -> Iterator["Composer"]:
    with initialize_config_module(CONFIG_MODULE, version_base="1.3"):
        # Hydra's own submitit plugin, if installed, would impose its keys on our presets of the same names.
        for preset in ("submitit_local.yaml", "submitit_slurm.yaml"):
            ConfigStore.instance().repo["hydra"]["launcher"].pop(preset, None)
        try:
            yield Composer(config_dir)
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            raise UserError(f"Cannot read the settings: {error}") from error


class Composer:
    def __init__(self, config_dir: Path | None) -> None:
        # A composition takes a tenth of a second, and the jobs of a sweep share most of theirs.
        self._compose, self._options = cache(self._compose_afresh), cache(self._find_options)
        self.search_path = []
        if config_dir:
            _check_config_dir(config_dir)
            self.search_path = [f"hydra.searchpath=[{quoted(f'file://{config_dir.resolve()}')}]"]

    def launcher(self, overrides: list[str]) -> Launcher:
        values = self.compose(overrides, launcher_only=True)["hydra"]["launcher"]
        if values == {"_target_": BASIC_LAUNCHER}:
            return BasicLauncher()
        if "kind" not in values:
            raise UserError(CHOOSE_LAUNCHER)
        return validated(Launcher, values, "hydra.launcher")  # type: ignore[arg-type]

    def compose(self, overrides: list[str], *, launcher_only: bool = False) -> dict[str, Any]:
        """The config as plain values. Hydra would accept any key after a `+`, so all are checked here."""
        choices = {
            key_of(override): override.partition("=")[2]
            for override in overrides
            if key_of(override) in GROUPS
        }
        for group, choice in choices.items():
            options = self._options(group)
            if choice not in options:
                hint = " For your own folder, write data.root=DIR." if group == "data" else ""
                raise UserError(
                    f"There is no {group} {choice!r}.{suggest(choice, options)} "
                    f"Choose from {', '.join(options)}.{hint}"
                )
        groups = [f"{'+' * (group == 'experiment')}{group}={choice}" for group, choice in choices.items()]
        base = self._compose(tuple(groups), launcher_only)

        known, values = [*GROUPS, *_leaf_keys(base)], []
        for override in overrides:
            key = key_of(override)
            if key.startswith("hydra.launcher.") and "hydra.launcher.kind" not in known:
                raise UserError(CHOOSE_LAUNCHER)
            if key not in known and not key.startswith(OPEN_KEYS):
                hint = self._owners(key) or suggest(HABITS.get(key.rpartition(".")[2], key), known)
                hint = hint or " Add --cfg job to see all those of this model and recipe."
                raise UserError(f"There is no setting {key!r}.{hint}")
            if key not in GROUPS:
                values.append("++" + override.lstrip("+"))
        return copy.deepcopy(self._compose((*groups, *values), launcher_only))

    def _owners(self, key: str) -> str:
        """A hint for a setting that another model or recipe has."""
        group = key.partition(".")[0]
        choices = [f"{group}={option}" for option in SETTING_OWNERS.get(group, ())]
        owners = [choice for choice in choices if key in _leaf_keys(self._compose((choice,), False))]
        return f" It belongs to {' or '.join(owners)}, and not to this {group}." if owners else ""

    def _find_options(self, group: str) -> list[str]:
        loader = GlobalHydra.instance().config_loader()
        return loader.get_group_options(group, overrides=self.search_path, config_name="config")

    def _compose_afresh(self, overrides: tuple[str, ...], launcher_only: bool) -> dict[str, Any]:
        composed = compose("config", [*self.search_path, *overrides], return_hydra_config=launcher_only)
        if launcher_only:
            return {"hydra": {"launcher": OmegaConf.to_container(composed.hydra.launcher, resolve=True)}}
        config = OmegaConf.to_container(composed, resolve=True)
        assert isinstance(config, dict)
        return {str(key): value for key, value in config.items()}


def _leaf_keys(config: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in config.items():
        if isinstance(value, dict) and value:
            yield from _leaf_keys(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}"


def _check_config_dir(folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(f"--config-dir {folder} is not a folder.")
    for path in sorted(folder.glob("*/*.yaml")) + sorted(folder.glob("hydra/launcher/*.yaml")):
        if resources.files(CONFIG_MODULE).joinpath(*path.relative_to(folder).parts).is_file():
            raise UserError(f"{path} has the name of a built-in config, which would silently win. Rename it.")
