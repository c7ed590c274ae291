"""The kinds of road that can be simulated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from gpr_lightning.settings.data import Scene
from gpr_lightning.simulation import crack_cavity, interlayer
from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.pavement import Course, draw_pavement
from gpr_lightning.simulation.recording import Site, record
from gpr_lightning.simulation.scan import Defect, Stretch

Burial = Callable[[np.random.Generator, Stretch, int], tuple[Site, list[Defect]]]


@dataclass(frozen=True)
class RoadKind:
    """The two functions bury bodies in a stretch, given its number in the dataset or the survey."""

    classes: tuple[str, ...]
    radar: Acquisition
    courses: Sequence[Course]
    scan_site: Burial
    survey_site: Burial

    def record_scan(self, rng: np.random.Generator, index: int) -> tuple[np.ndarray, list[Defect]]:
        """The raw radargram (record_samples, traces) of an independent stretch of road."""
        stretch = Stretch(self.radar, draw_pavement(rng, self.courses, self.radar))
        site, defects = self.scan_site(rng, stretch, index)
        return record(site, self.radar, rng), defects


def _kind(module: ModuleType) -> RoadKind:
    return RoadKind(module.CLASSES, module.RADAR, module.COURSES, module.scan_site, module.survey_site)


SCENES: dict[Scene, RoadKind] = {"interlayer": _kind(interlayer), "crack_cavity": _kind(crack_cavity)}
