"""What is wrong with a dataset, collected so that the user hears of everything at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from gpr_lightning.errors import UserError

ERRORS_SHOWN = 20


class BadFile(UserError):
    """A fault in one file. `place` is a part of it, such as "line 3"; `fault` ends with the fix."""

    def __init__(self, path: Path, fault: str, place: str = "") -> None:
        super().__init__(path, fault, place)
        self.path, self.fault, self.place = path, fault, place

    def __str__(self) -> str:
        return f"{self.path}{', ' + self.place if self.place else ''}: {self.fault}"


@dataclass(frozen=True)
class Problem:
    """An error stops a run. A warning says what was done instead. `files` lists every file concerned."""

    severity: Literal["error", "warning"]
    message: str
    files: tuple[Path, ...] = ()


@dataclass
class Problems:
    found: list[Problem] = field(default_factory=list)

    def error(self, fault: BadFile) -> None:
        self.found.append(Problem("error", str(fault), (fault.path,)))

    def warn(self, message: str, files: Sequence[Path] = ()) -> None:
        self.found.append(Problem("warning", message, tuple(files)))

    def warn_about(self, files: Sequence[Path], summary: str) -> None:
        """One warning for all `files`, if there are any."""
        if files:
            names = [f"{path.parent.name}/{path.name}" for path in files]
            self.warn(f"{summary} ({len(files)}): {some_of(names)}.", files)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Record a `BadFile` raised in the block, and go on after the block."""
        try:
            yield
        except BadFile as fault:
            self.error(fault)

    def messages(self, severity: str) -> list[str]:
        return list(dict.fromkeys(problem.message for problem in self.found if problem.severity == severity))

    def raise_errors(self) -> None:
        errors = self.messages("error")
        if not errors:
            return
        lines = [f"The dataset has {counted(len(errors), 'error')}:"]
        lines += [f"  {message}" for message in errors[:ERRORS_SHOWN]]
        if len(errors) > ERRORS_SHOWN:
            lines.append("`gpr-lightning check` lists them all.")
        raise UserError("\n".join(lines))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], shown: int = 5) -> str:
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest


def quoted(value: object) -> str:
    """A value from the user's file, short and free of control characters."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
