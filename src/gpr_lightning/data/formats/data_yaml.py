"""The `data.yaml` of Ultralytics and Roboflow datasets. Its `download` script is never run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from gpr_lightning.data.formats.labels import class_name
from gpr_lightning.data.formats.text import read_bytes
from gpr_lightning.data.limits import MAX_YAML_BYTES
from gpr_lightning.data.problems import BadFile, quoted
from gpr_lightning.data.split_names import split_called

YAML_SUFFIXES = (".yaml", ".yml")
NOTHING = ("", "null", "Null", "NULL", "None", "~")


class _TextLoader(yaml.BaseLoader):
    """Builds only text, lists and mappings, so a class called `no` or `01` keeps its name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{quoted(key.value)} is given twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return mapping


@dataclass(frozen=True)
class DataYaml:
    """`base` is its `path`. `sources` gives each split's folders, lists or images as they are written."""

    file: Path
    base: str
    sources: dict[str, list[str]]
    names: dict[int, str]
    simulated: bool


def read_data_yaml(path: Path) -> DataYaml | None:
    """None for a YAML file that is about something else."""
    document = _parse(path)
    if not isinstance(document, dict):
        return None
    entries = {key.casefold(): value for key, value in document.items() if value not in NOTHING}
    sources = {
        split: _paths(value, key, path) for key, value in entries.items() if (split := split_called(key))
    }
    if not ({"names", "simulated"} & set(entries) or sources):
        return None
    names = _names(entries.get("names", []), path)
    if names and entries.get("nc", str(len(names))) not in (str(len(names)), f"{len(names)}.0"):
        fault = f"`nc` is {quoted(entries['nc'])}, but `names` has {len(names)}. Correct one of them."
        raise BadFile(path, fault)
    base = entries.get("path", "")
    if not isinstance(base, str):
        raise BadFile(path, "`path` is not one folder. Correct it or remove it.")
    simulated = entries.get("simulated") in ("true", "True", "TRUE", "yes")
    return DataYaml(path, base, sources, names, simulated)


def _parse(path: Path) -> Any:
    try:
        return yaml.load(read_bytes(path, MAX_YAML_BYTES), Loader=_TextLoader)
    except yaml.MarkedYAMLError as error:
        fault = (
            f"is not valid YAML ({error.problem}). "
            "Give each key once, indent with spaces, and write paths with forward slashes."
        )
        raise BadFile(
            path, fault, f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        ) from None
    except yaml.YAMLError:
        raise BadFile(path, "is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except (RecursionError, ValueError, OverflowError):
        raise BadFile(path, "has nesting or escapes beyond any data.yaml. Write it again.") from None


def _paths(value: Any, key: str, path: Path) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in values):
        raise BadFile(path, f"`{key}` is not a path or a list of paths. Write it like `{key}: {key}/images`.")
    return values


def _names(value: Any, path: Path) -> dict[int, str]:
    if isinstance(value, list):
        value = {str(class_id): name for class_id, name in enumerate(value)}
    if not isinstance(value, dict) or not all(key.isdecimal() and len(key) < 9 for key in value):
        raise BadFile(path, "`names` is not a list of classes. Write it like `names: [crack, cavity]`.")
    return {int(key): class_name(value[key], path, f"class {key}") for key in sorted(value, key=int)}
