"""The `evaluate` command."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from gpr_lightning.cli.options import Rename, parse_renames
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import DataSettings

Split = Literal["train", "val", "test", "all"]
SPLIT_HELP = (
    "By default the folder's test split, else its val split, else all of it, "
    "and never an image that the model was trained or validated on."
)


def evaluate(
    model: Annotated[Path, typer.Argument(help="A run's model.safetensors.")],
    data: Annotated[Path, typer.Argument(help="A labelled folder.")],
    split: Annotated[Split | None, typer.Option(help=SPLIT_HELP)] = None,
    rename: Rename = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a saved model on labelled images."""
    from rich.console import Console
    from rich.progress import track

    from gpr_lightning.data.loading import load_scans
    from gpr_lightning.evaluation.held_out import relabel, unseen
    from gpr_lightning.inference.model_card import read_card
    from gpr_lightning.reports.summary import summarise

    card = read_card(model)
    dataset = load_scans(DataSettings(root=data, rename=parse_renames(rename)), split)
    ((name, scans),) = dataset.splits.items()
    notes = list(dataset.notes)

    fresh = unseen(scans, card.seen_images)
    if seen := len(scans) - len(fresh):
        fate = (
            "They flatter these scores." if split else f"They are left out; --split {name} would keep them."
        )
        notes.append(f"The model was trained or validated on {seen} of these {len(scans)} images. {fate}")
    for note in notes:
        print(f"note: {note}", file=sys.stderr)
    scans = relabel(scans if split else fresh, dataset.class_names, card.class_names)
    if not any(len(scan.labels) for scan in scans):
        raise UserError(f"{data} leaves no labelled box to score. Give other images, or choose a --split.")

    from gpr_lightning.evaluation.scores import score
    from gpr_lightning.inference.detector import Detector

    detector, console = Detector.load(model), Console(stderr=True)
    shown = track(scans, "Detecting", console=console, transient=True, disable=not console.is_terminal)
    scores = score(
        [detector.predict(scan.path, threshold=0) for scan in shown], scans, card.class_names, card.threshold
    )
    if as_json:
        print(
            json.dumps(
                scores | {"split": name, "simulated": dataset.simulated, "trained_on": card.trained_on},
                indent=2,
            )
        )
    else:
        print(summarise({name: scores}, simulated=dataset.simulated))
        if card.trained_on == "simulated":
            print("The model was trained on simulated data.")
