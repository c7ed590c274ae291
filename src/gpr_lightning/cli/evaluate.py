"""The `evaluate` command."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gpr_lightning.cli.options import Rename, parse_renames
from gpr_lightning.cli.predict import Threshold
from gpr_lightning.cli.survey_options import printable, progress_bar
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import DataSettings

Split = Literal["train", "val", "test", "all"]
SPLIT_HELP = (
    "By default the folder's test split, else its val split, else all of it, "
    "and never an image that the model was trained or validated on."
)
KNOWN_HELP = "The survey's known defects: class, start_m, end_m. By default true_defects.csv beside it."
IDS_HELP = "The COCO label file whose image and category ids the predictions use."
# Another tool's threshold is unknown, and must not be fitted to the images that it is scored on.
FOREIGN_THRESHOLD = 0.25


def evaluate(
    model: Annotated[Path, typer.Argument(help="A model, COCO predictions, or the --out of predict.")],
    data: Annotated[Path, typer.Argument(help="A labelled folder, a raw survey, or known defects.")],
    split: Annotated[Split | None, typer.Option(help=SPLIT_HELP)] = None,
    rename: Rename = None,
    threshold: Threshold = None,
    known: Annotated[Path | None, typer.Option(metavar="CSV", help=KNOWN_HELP)] = None,
    coco_ids: Annotated[Path | None, typer.Option(metavar="JSON", help=IDS_HELP)] = None,
    first_class_id: Annotated[
        int | None, typer.Option(min=0, max=1, help="The predictions' id for the dataset's first class.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a model or its predictions on labelled images, or against a survey's known defects.

    \b
      evaluate model.safetensors DIR                          mAP, precision and recall
      evaluate predictions.json DIR                           the same, for another tool
      evaluate model.safetensors survey.rd3 --known FILE.csv  recall and false alarms per km
      evaluate PREDICT_OUT FILE.csv                           the same, for a finished list
    """
    from gpr_lightning.cli.evaluate_survey import describe, is_about_survey, score_against_known

    renames = parse_renames(rename)
    is_coco = model.suffix.lower() == ".json"
    if not is_coco and (coco_ids or first_class_id is not None):
        raise UserError("--coco-ids and --first-class-id describe COCO predictions. Leave them out.")
    if not is_coco and (known or is_about_survey(model, data)):
        if split:
            raise UserError("A survey has no splits. Leave out --split.")
        scores = score_against_known(model, data, known, renames, threshold)
        text = describe(scores)
    else:
        if known:
            raise UserError("COCO predictions are scored on labelled images. Leave out --known.")
        settings = DataSettings(root=data, rename=renames)
        if is_coco:
            scores = _score_predictions(model, settings, split, threshold, coco_ids, first_class_id)
        else:
            scores = _score_model(model, settings, split, threshold)
        from gpr_lightning.reports.summary import summarise

        text = summarise({scores["split"]: scores}, simulated=scores["simulated"])
    if scores["trained_on"] == "simulated":
        text += "\nThe model was trained on simulated data."
    print(json.dumps(scores, indent=2) if as_json else text)


def _print_notes(*notes: str) -> None:
    for note in notes:
        print(printable(f"note: {note}"), file=sys.stderr)


def _require_boxes(scans: list[Any], settings: DataSettings) -> None:
    if not any(len(scan.labels) for scan in scans):
        raise UserError(
            f"{settings.root} leaves no labelled box to score. Give other images, or choose a --split."
        )


def _score_model(
    model: Path, settings: DataSettings, split: Split | None, threshold: float | None
) -> dict[str, Any]:
    from gpr_lightning.data.loading import load_scans
    from gpr_lightning.evaluation.held_out import relabel, unseen
    from gpr_lightning.inference.detector import Detector

    detector = Detector.load(model, compiled=False)  # as in training, so that it repeats a run's figures
    card, dataset = detector.card, load_scans(settings, split)
    ((name, scans),) = dataset.splits.items()
    _print_notes(*dataset.notes)
    fresh = unseen(scans, card.seen_images)
    if seen := len(scans) - len(fresh):
        fate = (
            "They flatter these scores." if split else f"They are left out; --split {name} would keep them."
        )
        _print_notes(f"The model was trained or validated on {seen} of these {len(scans)} images. {fate}")
    scans = relabel(scans if split else fresh, dataset.class_names, card.class_names)
    _require_boxes(scans, settings)

    from gpr_lightning.evaluation.scores import score

    shown = progress_bar("Detecting")(scans)
    found = list(detector.predict_images((scan.path for scan in shown), threshold=0))
    scores = score(found, scans, card.class_names, card.threshold if threshold is None else threshold)
    return scores | {"split": name, "simulated": dataset.simulated, "trained_on": card.trained_on}


def _score_predictions(
    file: Path,
    settings: DataSettings,
    split: Split | None,
    threshold: float | None,
    coco_ids: Path | None,
    first_class_id: int | None,
) -> dict[str, Any]:
    from gpr_lightning.data.loading import load_scans
    from gpr_lightning.evaluation.coco_predictions import read_predictions

    dataset = load_scans(settings, split)
    ((name, scans),) = dataset.splits.items()
    _require_boxes(scans, settings)
    found, notes = read_predictions(file, scans, dataset.class_names, coco_ids, first_class_id)
    if threshold is None:
        threshold = FOREIGN_THRESHOLD
        notes.append(f"Precision, recall and F1 are at {threshold}. Give the tool's own with --threshold.")
    _print_notes(*dataset.notes, *notes)

    from gpr_lightning.evaluation.scores import score

    scores = score(found, scans, dataset.class_names, threshold)
    return scores | {"split": name, "simulated": dataset.simulated, "trained_on": None}
