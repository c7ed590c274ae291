"""Whether a survey's defects depend on where the tiles' seams fall.

    python benchmarks/survey_seams.py MODEL FOLDER

FOLDER is the --out of `simulate --survey-km`. Leaving out the first columns of the survey's image moves
every seam, by equal parts of a tile's step, and changes no pixel. Each run is scored on the true defects.
"""

import argparse
from pathlib import Path

import numpy as np

from gpr_lightning import Detector, read_survey
from gpr_lightning.evaluation.survey_files import KNOWN_FILE, Listed, read_list
from gpr_lightning.evaluation.survey_scores import score_survey
from gpr_lightning.inference.defects import locate
from gpr_lightning.inference.survey_view import view_survey
from gpr_lightning.settings.prediction import PredictOptions

SHOWN = ("recall", "false_alarms_per_km", "median_start_error_m", "median_end_error_m", "split_or_doubled")
LONG_M = 10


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
        # Tiles are spread evenly, so the far end must move too. Its last columns repeat in mirror image.
        shifted = np.pad(pixels[:, shift:], ((0, 0), (0, shift)), mode="reflect")
        boxes = detector.predict(shifted)
        boxes = boxes.with_boxes(boxes.boxes + np.array([shift, 0, shift, 0]))
        found = locate(boxes[boxes.boxes[:, 0] < image.width], image, options.permittivity)
        rows = zip(found.labels, found.start_m, found.end_m, found.time_ns, found.scores, strict=True)
        listed = [Listed(detector.class_names[label], *place, "", score) for label, *place, score in rows]
        scores = score_survey(listed, known, image.length_m, image.imaging.period_ns)
        missed = sum(defect["end_m"] - defect["start_m"] >= LONG_M for defect in scores["missed"])
        print(f"{shift:>8}", *(f"{scores[key]:>{len(key)}.3g}" for key in SHOWN), f"{missed:>11}")


if __name__ == "__main__":
    main()
