"""Groups of scans that a given split divides, and their removal."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gpr_lightning.data.dataset import SPLITS, Scan
from gpr_lightning.data.problems import Problems, counted, some_of


@dataclass(frozen=True)
class Leak:
    """One group's scans by split. Those in the last of the splits stay."""

    members: dict[str, list[Scan]]

    @property
    def kept_in(self) -> str:
        return max(self.members, key=SPLITS.index)


def find_leaks(splits: dict[str, list[Scan]]) -> list[Leak]:
    groups: dict[int | None, dict[str, list[Scan]]] = defaultdict(dict)
    for split, scans in splits.items():
        for scan in scans:
            groups[scan.group].setdefault(split, []).append(scan)
    return [Leak(members) for members in groups.values() if len(members) > 1]


def remove_leaks(
    splits: dict[str, list[Scan]], leaks: Sequence[Leak], problems: Problems
) -> dict[str, list[Scan]]:
    """Leave copies out of training, or out of validation when their twin is in test. Test stays as it is."""
    kept_in = {leak.members[leak.kept_in][0].group: leak.kept_in for leak in leaks}
    clean = {}
    for split, scans in splits.items():
        clean[split] = [scan for scan in scans if kept_in.get(scan.group, split) == split]
        if dropped := [scan for scan in scans if kept_in.get(scan.group, split) != split]:
            twins = " or ".join(sorted({kept_in[scan.group] for scan in dropped}, key=SPLITS.index))
            problems.warn(
                f"Left {counted(len(dropped), 'image')} out of {split}, for showing the same ground as "
                f"images in {twins}: {some_of([scan.name for scan in dropped])}.",
                [scan.path for scan in dropped],
            )
    return clean
