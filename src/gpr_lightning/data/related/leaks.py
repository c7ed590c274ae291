"""Related scans that a given split divides, and their removal."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gpr_lightning.data.dataset import SPLITS, Scan
from gpr_lightning.data.problems import Problems, counted, some_of


@dataclass(frozen=True)
class Leak:
    """Related scans by split."""

    members: dict[str, list[Scan]]

    @property
    def kept_in(self) -> str:
        return max(self.members, key=SPLITS.index)


def find_leaks(splits: dict[str, list[Scan]], repeats: bool = False) -> list[Leak]:
    """The groups that lie in several splits, or with `repeats` the sites."""
    related: dict[int | None, dict[str, list[Scan]]] = defaultdict(dict)
    for split, scans in splits.items():
        for scan in scans:
            related[scan.site if repeats else scan.group].setdefault(split, []).append(scan)
    return [Leak(members) for members in related.values() if len(members) > 1]


def remove_leaks(
    splits: dict[str, list[Scan]], leaks: Sequence[Leak], problems: Problems
) -> dict[str, list[Scan]]:
    """Leave copies out of training, or out of validation when their twin is in test. Test stays as it is."""
    kept_in = {scan: leak.kept_in for leak in leaks for scans in leak.members.values() for scan in scans}
    clean = {}
    for split, scans in splits.items():
        clean[split] = [scan for scan in scans if kept_in.get(scan, split) == split]
        if dropped := [scan for scan in scans if kept_in.get(scan, split) != split]:
            twins = " or ".join(sorted({kept_in[scan] for scan in dropped}, key=SPLITS.index))
            names = some_of([scan.name for scan in dropped])
            message = f"Left {counted(len(dropped), 'image')} out of {split} for having a twin in {twins}"
            problems.warn(f"{message}: {names}.", [scan.path for scan in dropped])
    return clean


def warn_of_repeats(splits: dict[str, list[Scan]], problems: Problems) -> None:
    leaks = find_leaks(splits, repeats=True)
    scored = [scan for leak in leaks for split in ("val", "test") for scan in leak.members.get(split, [])]
    if scored:
        problems.warn(
            f"Scores may be too high: in val and test, {counted(len(scored), 'image')} may show ground that "
            "another split shows too, in a separate recording. data.drop_repeats=true removes the overlap.",
            [scan.path for scan in scored],
        )
