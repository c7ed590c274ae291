"""Headers with a key and a value on each line."""

from pathlib import Path

from gpr_lightning.errors import UserError
from gpr_lightning.radar.formats import fields
from gpr_lightning.radar.formats.sidecars import find_sidecar, lines


class TextHeader:
    """The header beside `data`. Keys match whole, in any letter case. An empty value counts as absent."""

    def __init__(self, data: Path, suffix: str, separator: str) -> None:
        path = find_sidecar(data, suffix)
        if path is None:
            raise UserError(f"{data} needs its header, {data.stem}{suffix}. Put that in the same folder.")
        self.path = path
        self._values: dict[str, set[str]] = {}
        for line in lines(path):
            key, _, value = line.partition(separator)
            if value:
                self._values.setdefault(" ".join(key.upper().split()), set()).add(value.strip())

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def text(self, key: str, default: str | None = None) -> str:
        if key not in self:
            if default is None:
                raise UserError(f"{self.path} has no {key}. Restore the header as the instrument wrote it.")
            return default
        first, *others = sorted(self._values[key])
        if others:
            raise UserError(
                f"{self.path} gives {key} as both {first!r:.40} and {others[0]!r:.40}. Remove one."
            )
        return first

    def number(self, key: str, limits: fields.Limits, default: float | None = None) -> float:
        if key not in self and default is not None:
            return default
        return fields.number(self.path, key, self.text(key), limits)

    def count(self, key: str, limits: fields.Limits, default: int | None = None) -> int:
        value = self.number(key, limits, default)
        if value % 1:
            raise fields.impossible(self.path, key, self.text(key), "a whole number")
        return int(value)

    def remark(self, key: str, limits: fields.Limits, warnings: list[str]) -> float | None:
        """A number that neither axis depends on, so a bad one is a warning and not a refusal."""
        try:
            return self.number(key, limits) if key in self else None
        except UserError:
            warnings.append(f"{key} in {self.path.name} is not a possible value and is ignored.")
            return None
