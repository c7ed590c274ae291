"""What was found in each input, and its rows in the list of defects."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpr_lightning.inference.defects import Defects
from gpr_lightning.inference.detections import Detections
from gpr_lightning.inference.model_card import ModelCard
from gpr_lightning.reports.survey.strips import Strip
from gpr_lightning.settings.imaging import Imaging

# As the OEM-HWNet paper advises, under its label names and the usual ones.
REPAIRS = dict.fromkeys(("debonding", "poorl"), "grouting") | dict.fromkeys(
    ("seepage", "waterseepage", "waterl"), "grouting and drainage"
)
# Each measure of a defect, with the decimals that are worth writing.
PLACES = {"start_m": 2, "end_m": 2, "length_m": 2, "time_ns": 2, "depth_m": 3, "latitude": 7, "longitude": 7}
EDGES = ("left_px", "top_px", "right_px", "bottom_px")
COLUMNS = (
    "id", "source", "class", "confidence", "start_m", "end_m", "length_m", "time_ns", "depth_m",
    "permittivity", "latitude", "longitude", "repair", *EDGES,
)  # fmt: skip
Row = dict[str, Any]


class Road(NamedTuple):
    """A survey's scale and course. `route` is (n, 4): x in pixels, chainage, latitude and longitude."""

    imaging: Imaging
    route: np.ndarray
    length_m: float
    traces: int
    simulated: bool


@dataclass(frozen=True, eq=False)
class Source:
    """One input, seen as an image. `found` goes below the threshold, for the report's slider."""

    path: Path
    name: str
    width: int
    height: int
    found: Detections
    strips: list[Strip]
    road: Road | None = None
    # Per defect, (n, 2) longitudes and latitudes from its start to its end.
    courses: list[np.ndarray] = field(default_factory=list)
    warnings: tuple[str, ...] = ()


@dataclass(eq=False)
class Findings:
    model: str
    card: ModelCard
    threshold: float
    permittivity: float
    sources: list[Source] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @property
    def lowest_score(self) -> float:
        """The lower end of the report's slider."""
        return min(self.threshold, max(0.05, round(self.threshold / 4, 2)))

    def rows(self) -> Iterator[tuple[Source, int, Row]]:
        """Each detection's source, index there, and row. Only those that reach the threshold have an `id`."""
        listed = 0
        for source in self.sources:
            for index, score in enumerate(source.found.scores):
                listed += (reaches := bool(score >= self.threshold))
                yield source, index, self._row(source, index) | {"id": listed if reaches else None}

    def _row(self, source: Source, index: int) -> Row:
        found = source.found
        name = self.card.class_names[found.labels[index]]
        row: Row = dict.fromkeys(COLUMNS) | {"source": source.name, "class": name, "repair": repair(name)}
        row["confidence"] = round(float(found.scores[index]), 4)
        row |= dict(zip(EDGES, found.boxes[index].round(1).tolist(), strict=True))
        if isinstance(found, Defects):
            one = found[index : index + 1]
            row |= {key: rounded(getattr(one, key)[0], decimals) for key, decimals in PLACES.items()}
            row["permittivity"] = self.permittivity
        return row


def repair(class_name: str) -> str | None:
    return REPAIRS.get(re.sub(r"[\s_-]", "", class_name.casefold()))


def rounded(value: float, decimals: int) -> float | None:
    return None if math.isnan(value) else round(float(value), decimals)
