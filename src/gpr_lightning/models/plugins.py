"""Users' own blocks, necks and networks.

Code comes only from what the user imports, or lists in the environment variable GPR_LIGHTNING_PLUGINS.
Settings and model files can pick among the names registered there, and can never cause an import.
"""

import importlib.util
import os
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from gpr_lightning.errors import UserError
from gpr_lightning.models.blocks import Body, UnitFactory
from gpr_lightning.models.interface import Network
from gpr_lightning.settings.model import NetworkSpec
from gpr_lightning.settings.model_base import PLUGIN_PREFIX

VARIABLE = "GPR_LIGHTNING_PLUGINS"

Factory = TypeVar("Factory")


class Registry(Generic[Factory]):
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._factories: dict[str, Factory] = {}

    def register(self, name: str) -> Callable[[Factory], Factory]:
        """A decorator. A later use of the name replaces the earlier one, as when a notebook's cell reruns."""

        def add(factory: Factory) -> Factory:
            self._factories[name] = factory
            return factory

        return add

    def __getitem__(self, name: str) -> Factory:
        _run_listed_files()
        name = name.removeprefix(PLUGIN_PREFIX)
        if name not in self._factories:
            known = ", ".join(self._factories) or "none"
            raise UserError(
                f"No plugin has registered the {self.kind} {name!r} (known: {known}). "
                f"Set {VARIABLE} to the Python file that does, if you trust that file."
            )
        return self._factories[name]


# Called with a number of channels. The module must keep its input's shape.
blocks: Registry[UnitFactory] = Registry("block")
# Called with nothing. The module takes `BackboneMaps` and gives maps of stride 8, 16 and 32.
necks: Registry[Callable[[], Body]] = Registry("neck")
networks: Registry[Callable[[NetworkSpec], Network]] = Registry("network")


def _run_listed_files() -> None:
    for entry in filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)):
        path = Path(entry).expanduser().resolve()
        name = f"gpr_lightning_plugin_{zlib.crc32(os.fsencode(path)):08x}"
        if name in sys.modules:
            continue
        spec = importlib.util.spec_from_file_location(name, path)
        if not (path.is_file() and spec and spec.loader):
            raise UserError(
                f"{VARIABLE} lists {path}, which is no Python file. Separate paths with {os.pathsep!r}."
            )
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]  # so that a mended file is tried again
            raise
