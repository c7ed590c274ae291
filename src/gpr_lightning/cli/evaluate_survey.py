"""`evaluate` against a survey's known defects."""

from pathlib import Path
from typing import Any

from gpr_lightning.cli.survey_options import print_warnings
from gpr_lightning.data.problems import BadFile, quoted, some_of
from gpr_lightning.errors import UserError
from gpr_lightning.evaluation import survey_files
from gpr_lightning.evaluation.survey_files import DEFECTS_FILE, KNOWN_FILE, Listed, Stretch, read_list
from gpr_lightning.evaluation.survey_scores import score_survey
from gpr_lightning.radar.reading import SURVEY_SUFFIXES, find_surveys, open_survey

LINES = {
    "length_km": ("Road, km", "{:,.3f}"),
    "threshold": ("Threshold", "{:.3f}"),
    "known": ("Known defects", "{:,}"),
    "detections": ("Detections", "{:,}"),
    "recall": ("Recall", "{:.3f}"),
    "precision": ("Precision", "{:.3f}"),
    "false_alarms_per_km": ("False alarms per km", "{:,.1f}"),
    "median_start_error_m": ("Median error at the start, m", "{:.2f}"),
    "median_end_error_m": ("Median error at the end, m", "{:.2f}"),
    "split_or_doubled": ("Split or doubled", "{:,}"),
}


def is_about_survey(model: Path, data: Path) -> bool:
    return (
        data.suffix.lower() in (".csv", *SURVEY_SUFFIXES) or (data / KNOWN_FILE).is_file() or _is_list(model)
    )


def _is_list(model: Path) -> bool:
    return model.suffix.lower() == ".csv" or (model / DEFECTS_FILE).is_file()


def score_against_known(
    model: Path, data: Path, known_file: Path | None, rename: dict[str, str], threshold: float | None
) -> dict[str, Any]:
    if data.suffix.lower() == ".csv" and not _is_list(model):
        raise UserError(f"Give the raw survey after the model, and then --known {data}.")
    beside = data.parent if data.suffix.lower() in SURVEY_SUFFIXES else data
    known_file = known_file or (beside / KNOWN_FILE if beside.is_dir() else data)
    if not known_file.is_file():
        raise UserError(f"{known_file} does not exist. Give --known a CSV file of the survey's defects.")
    known = read_list(known_file)
    found, stretches, about = (
        _listed(model, threshold) if _is_list(model) else _predicted(model, data, threshold)
    )
    known = survey_files.with_model_names(known, about.pop("classes"), rename, known_file)
    length_m = sum(stretch.length_m for stretch in stretches.values())
    period_ns = max(stretch.period_ns for stretch in stretches.values())
    return score_survey(found, _placed(known, stretches, known_file), length_m, period_ns) | about


Outcome = tuple[list[Listed], dict[str, Stretch], dict[str, Any]]


def _listed(path: Path, threshold: float | None) -> Outcome:
    path = path / DEFECTS_FILE if path.is_dir() else path
    stretches, about = survey_files.read_summary(path.parent)
    if threshold is not None:
        if threshold < about["threshold"]:
            raise UserError(f"{path} ends at a confidence of {about['threshold']}. Predict with a lower one.")
        about["threshold"] = threshold
    return [defect for defect in read_list(path) if defect.confidence >= (threshold or 0)], stretches, about


def _predicted(model: Path, data: Path, threshold: float | None) -> Outcome:
    from gpr_lightning.inference.detector import Detector
    from gpr_lightning.inference.survey_view import view_survey
    from gpr_lightning.settings.prediction import PredictOptions

    detector, options = Detector.load(model), PredictOptions()
    if len(paths := find_surveys([data])) != 1:
        raise UserError(f"{data} holds {len(paths)} surveys. Give one, or run `predict` and score its --out.")
    path, card = paths[0], detector.card
    try:
        image = view_survey(open_survey(path, options), card, options)
    except UserError as error:
        raise UserError(f"{error}\nOptions for a survey go to `predict`. Then score its --out.") from None
    print_warnings(path, image.warnings)
    threshold = card.threshold if threshold is None else threshold
    found = detector.follow(image, options.permittivity, threshold)
    columns = (
        column.tolist() for column in (found.labels, found.start_m, found.end_m, found.time_ns, found.scores)
    )
    listed = [
        Listed(card.class_names[label], start, end, time_ns, path.name, score)
        for label, start, end, time_ns, score in zip(*columns, strict=True)
    ]
    first_m, last_m = sorted(image.chainage_m([0, image.width]))
    about = {"threshold": threshold, "simulated": image.survey.simulated, "trained_on": card.trained_on}
    stretch = Stretch(first_m, last_m, image.length_m, image.imaging.period_ns)
    return listed, {path.name: stretch}, about | {"classes": list(card.class_names)}


def _placed(known: list[Listed], stretches: dict[str, Stretch], path: Path) -> list[Listed]:
    """Each known defect with its survey's name. One that was never driven over is a mistake in the list."""
    only = next(iter(stretches)) if len(stretches) == 1 else ""
    placed = [defect._replace(source=defect.source or only) for defect in known]
    for defect in placed:
        if defect.source not in stretches:
            named = f"the source {quoted(defect.source)}" if defect.source else "no source"
            fault = f"has a defect with {named}. In a column called `source`, write one of: "
            raise BadFile(path, f"{fault}{some_of(list(stretches))}.")
        first_m, last_m, *_ = stretches[defect.source]
        if defect.end_m < first_m or defect.start_m > last_m:
            fault = f"has a defect at {defect.start_m:g} m, but {defect.source} runs from {first_m:g} to "
            raise BadFile(path, f"{fault}{last_m:g} m. Give chainages in metres, as the survey counts them.")
    return placed


def describe(scores: dict[str, Any]) -> str:
    rows = [
        (label, "-" if scores[key] is None else form.format(scores[key]))
        for key, (label, form) in LINES.items()
    ]
    rows += [(f"Recall of {name}", f"{recall:.3f}") for name, recall in scores["class_recall"].items()]
    lines = [f"{label:<30}{value:>9}" for label, value in rows]
    return "\n".join(["The survey is simulated."] * scores["simulated"] + lines)
