"""Simulated scans go through the preprocessing that raw surveys do."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gpr_lightning.radar.calibration import PROBE_STRETCHES, STRETCH_COLUMNS, Calibration, calibrate
from gpr_lightning.radar.survey import Stations, Survey
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.data import Scene
from gpr_lightning.settings.survey import SurveyOptions
from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.scenes import SCENES

# No dataset or survey draws from this stream of random numbers.
CALIBRATION_STREAM = 3


def process(scene: Scene, raw: np.ndarray) -> np.ndarray:
    """A raw radargram (record_samples, traces) to a uint8 image (rows, traces)."""
    radar = SCENES[scene].radar
    return SurveyImage(as_survey(raw, radar), radar.imaging, calibration=_calibration(scene)).columns()


def as_survey(raw: np.ndarray, radar: Acquisition) -> Survey:
    return Survey(
        path=Path("simulated"),
        format="array",
        sample_interval_ns=radar.interval_ns,
        stations=Stations.evenly(raw.shape[1], radar.spacing_m),
        simulated=True,
        storage=_InMemory(raw),
    )


@cache
def _calibration(scene: Scene) -> Calibration:
    """All scans of a scene count as one survey, with one pulse and one amplitude scale."""
    kind = SCENES[scene]
    stretches = [
        kind.record_scan(np.random.default_rng([0, index, CALIBRATION_STREAM]), index)[0][:, :STRETCH_COLUMNS]
        for index in range(PROBE_STRETCHES)
    ]
    return calibrate(as_survey(np.hstack(stretches), kind.radar), kind.radar.imaging, SurveyOptions())


@dataclass(frozen=True)
class _InMemory:
    samples: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return self.samples.shape

    def load(self, start: int, stop: int) -> np.ndarray:
        return self.samples[:, start:stop].copy()
