"""Whether a survey's defects depend on where the tiles' seams fall.

    python benchmarks/survey_seams.py MODEL FOLDER

FOLDER is the --out of `simulate --survey-km`. Leaving out the first columns of the survey's image moves
every seam, by equal parts of a tile's step, and changes no pixel. Each run is scored on the true defects,
of which a shift may cut off one or two at the very start.
"""

import argparse
from pathlib import Path

import numpy as np

from gpr_lightning import Detector, read_survey
from gpr_lightning.evaluation.survey_files import KNOWN_FILE, Listed, read_list
from gpr_lightning.evaluation.survey_scores import score_survey
from gpr_lightning.inference.survey_view import view_survey
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.prediction import PredictOptions

SHOWN = ("recall", "false_alarms_per_km", "median_start_error_m", "median_end_error_m", "split_or_doubled")
LONG_M = 10


class Shifted:
    """A survey's image from column `shift` on. Tiles are spread evenly between the ends, so it keeps its
    width, with blank columns beyond the road's end."""

    def __init__(self, image: SurveyImage, pixels: np.ndarray, shift: int) -> None:
        self.imaging, self.time_ns, self.height, self.width = image.imaging, image.time_ns, *pixels.shape
        shifted = np.pad(pixels[:, shift:], ((0, 0), (0, shift)), constant_values=128)
        self.columns = lambda start, stop: shifted[:, start:stop]
        self.chainage_m = lambda x: image.chainage_m(x + shift)
        self.locate = lambda x: image.locate(x + shift)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shifts", type=int, default=4)
    arguments = parser.parse_args()
    detector, options = Detector.load(arguments.model), PredictOptions()
    framing, known = detector.card.framing, read_list(arguments.folder / KNOWN_FILE)
    image = view_survey(read_survey(arguments.folder / "survey.rd3"), detector.card, options)
    pixels, step = image.columns(), round(framing.width * (1 - framing.overlap) / framing.scale_across)
    long = sum(defect.end_m - defect.start_m >= LONG_M for defect in known)
    print(f"{len(known)} known defects, {long} of them {LONG_M} m or longer")
    print("shift_px", *SHOWN, "long_missed")
    for shift in np.linspace(0, step, arguments.shifts, endpoint=False).astype(int):
        found = detector.follow(Shifted(image, pixels, shift), options.permittivity)
        found = found[found.length_m > 0]
        rows = zip(found.labels, found.start_m, found.end_m, found.time_ns, found.scores, strict=True)
        listed = [Listed(detector.class_names[label], *place, "", score) for label, *place, score in rows]
        scores = score_survey(listed, known, image.length_m, image.imaging.period_ns)
        missed = sum(defect["end_m"] - defect["start_m"] >= LONG_M for defect in scores["missed"])
        print(f"{shift:>8}", *(f"{scores[key]:>{len(key)}.3g}" for key in SHOWN), f"{missed:>11}")


if __name__ == "__main__":
    main()
