"""Reading a user's file within a size limit."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gpr_lightning.data.limits import MAX_JSON_BYTES, MAX_TEXT_BYTES, MIB
from gpr_lightning.data.problems import BadFile


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise BadFile(path, f"is larger than the limit of {limit // MIB} MiB. Divide it or remove it.")
        return path.read_bytes()
    except OSError as error:
        raise BadFile(path, f"cannot be read ({error.strerror}). Check its path and permissions.") from None


def read_text(path: Path) -> str:
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadFile(path, "is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    if "\0" in text:
        raise BadFile(path, "has zero bytes, so it is not UTF-8 text. Save it again with the encoding UTF-8.")
    return text


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The stripped lines that are neither blank nor comments, with their numbers from 1."""
    lines = enumerate((line.strip() for line in io.StringIO(read_text(path), newline=None)), start=1)
    return ((number, line) for number, line in lines if line and not line.startswith("#"))


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path, MAX_JSON_BYTES))
    except json.JSONDecodeError as error:
        fault = f"is not valid JSON ({error.msg}). Correct it or export it again."
        raise BadFile(path, fault, f"line {error.lineno}") from None
    except UnicodeDecodeError:
        raise BadFile(path, "is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except (ValueError, RecursionError):
        raise BadFile(path, "has nesting or numbers beyond any label file. Export it again.") from None
