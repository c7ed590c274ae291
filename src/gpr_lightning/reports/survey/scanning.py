"""A detector's pass over every input. A bad file is noted, and the rest are done."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from gpr_lightning.data.images import IMAGE_SUFFIXES, GreyImage, decode_image
from gpr_lightning.errors import UserError
from gpr_lightning.inference.detector import Detector
from gpr_lightning.inference.survey_view import view_survey
from gpr_lightning.radar.reading import SURVEY_SUFFIXES, open_survey
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.reports.survey.findings import Findings, Road, Source
from gpr_lightning.reports.survey.inputs import is_survey
from gpr_lightning.reports.survey.strips import Strip, StripWriter
from gpr_lightning.settings.prediction import PredictOptions

# The report's radargrams share this many columns, some 20 MB, but none is squeezed below the second.
REPORT_COLUMNS, LEAST_COLUMNS = 500_000, 1024
ROUTE_POINTS = 2000
COURSE_STEP_M = 2.0


class Scanner:
    """Fills `findings`. `progress` is told a file's name and the share of all the work that is done."""

    def __init__(
        self,
        detector: Detector,
        findings: Findings,
        inputs: dict[Path, str],
        spool: IO[bytes],
        progress: Callable[[str, float], None],
    ) -> None:
        self.detector, self.findings, self.inputs = detector, findings, inputs
        self._spool, self._progress = spool, progress
        sizes = {path: 1 + (path.stat().st_size if path.is_file() else 0) for path in inputs}
        total = sum(sizes.values())
        self._shares = {path: size / total for path, size in sizes.items()}
        self._done = 0.0

    def scan(self, options: PredictOptions) -> None:
        for path in filter(is_survey, self.inputs):
            with self._working_on(path):
                self.findings.sources.append(self._survey(path, options))
        self._images([path for path in self.inputs if not is_survey(path)])

    @contextmanager
    def _working_on(self, path: Path) -> Iterator[None]:
        self._progress(self.inputs[path], self._done)
        try:
            yield
        except (UserError, OSError) as error:
            self.findings.failures.append(str(error) if path.name in str(error) else f"{path}: {error}")
        self._done += self._shares[path]

    def _strip_writer(self, path: Path, width: int) -> StripWriter:
        return StripWriter(self._spool, width, max(LEAST_COLUMNS, REPORT_COLUMNS * self._shares[path]))

    def _survey(self, path: Path, options: PredictOptions) -> Source:
        image = view_survey(open_survey(path, options), self.detector.card, options)
        name, writer = self.inputs[path], self._strip_writer(path, image.width)

        def watch(start: int, pixels: np.ndarray) -> None:
            writer.add(start, pixels)
            self._progress(name, self._done + self._shares[path] * start / image.width)

        found = self.detector.follow(image, options.permittivity, self.findings.lowest_score, watch)
        x = np.linspace(0, image.width, min(ROUTE_POINTS, image.width // 50) + 2)
        route = np.stack([x, image.chainage_m(x), *image.locate(x)], axis=1)
        road = Road(image.imaging, route, image.length_m, image.survey.traces, image.survey.simulated)
        courses = [_course(image, left, right) for left, _, right, _ in found.boxes]
        warnings = image.warnings
        trained, antenna_mhz = self.detector.card.imaging, image.imaging.antenna_mhz
        if trained and not trained.suits(antenna_mhz):
            warnings += (
                f"The model was not trained for {antenna_mhz:,.0f} MHz, so its accuracy is unknown.",
            )
        return Source(path, name, image.width, image.height, found, writer.strips, road, courses, warnings)

    def _images(self, paths: list[Path]) -> None:
        waiting: deque[tuple[Path, tuple[int, ...], list[Strip], tuple[str, ...]]] = deque()

        def readable() -> Iterator[np.ndarray]:
            for path in paths:
                with self._working_on(path):
                    if path.suffix.lower() not in IMAGE_SUFFIXES:
                        kinds = ", ".join([*SURVEY_SUFFIXES, *sorted(IMAGE_SUFFIXES)])
                        raise UserError(f"{path} is neither a raw survey nor an image. Give one of: {kinds}.")
                    image = decode_image(path)
                    pixels = self.detector.readable(image.pixels)
                    writer = self._strip_writer(path, pixels.shape[1])
                    writer.add(0, pixels)
                    waiting.append((path, pixels.shape, writer.strips, self._doubts(image)))
                    yield pixels

        for found in self.detector.predict_images(readable(), self.findings.lowest_score):
            path, (height, width), strips, doubts = waiting.popleft()
            along = found[np.argsort(found.boxes[:, 0], kind="stable")]
            source = Source(path, self.inputs[path], width, height, along, strips, warnings=doubts)
            self.findings.sources.append(source)

    def _doubts(self, image: GreyImage) -> tuple[str, ...]:
        imaging = self.detector.card.imaging
        if image.record and imaging and image.record.imaging != imaging:
            return ("Its scale or preprocessing is not the model's. Give the raw survey instead.",)
        return ()


def _course(image: SurveyImage, left: float, right: float) -> np.ndarray:
    """(n, 2) longitudes and latitudes along the part of a defect that has GPS."""
    points = 2 + int((right - left) * image.imaging.metres_per_pixel / COURSE_STEP_M)
    course = np.stack(image.locate(np.linspace(left, right, points))[::-1], axis=1)
    return course[~np.isnan(course).any(axis=1)].round(7)
