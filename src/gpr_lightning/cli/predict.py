"""The `predict` command."""

import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from gpr_lightning.cli import survey_options as raw
from gpr_lightning.errors import UserError
from gpr_lightning.settings.prediction import DEFAULT_PERMITTIVITY, PredictOptions

OUTPUTS = ("defects.csv", "defects.geojson", "summary.json", "report.html")
LABELS_FOLDER = "labels"
SCALE_HELP = "Try the model on another antenna's survey, stretched so that the wavelengths match."
LEARNT_LITTLE = (
    "warning: This model has learnt little: its validation mAP@0.5 is {:.2f}. "
    "A short list does not mean a sound road. Train with a larger budget or more labels."
)


def _not_nan(value: float | None) -> float | None:
    if value != value:
        raise typer.BadParameter("give a number.")
    return value


Threshold = Annotated[
    float | None,
    typer.Option(min=0, max=1, callback=_not_nan, help="The least confidence. By default the model's own."),
]


def predict(
    model: Annotated[Path, typer.Argument(help="A run's model.safetensors, or its ONNX export.")],
    inputs: Annotated[list[Path], typer.Argument(help="Raw surveys, images, or folders of either.")],
    out: Annotated[Path, typer.Option(help="The folder for the list and the report.")],
    threshold: Threshold = None,
    permittivity: Annotated[
        float,
        typer.Option(min=1, max=100, callback=_not_nan, help="The pavement's, to turn time into depth."),
    ] = DEFAULT_PERMITTIVITY,
    labels: Annotated[
        Literal["yolo", "voc"] | None,
        typer.Option(help="Also write images and labels, to correct and train on."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier list and report.")
    ] = False,
    device: Annotated[
        str | None, typer.Option(help="Such as cpu or cuda:1. By default a GPU, if any.")
    ] = None,
    float32: Annotated[
        bool, typer.Option("--float32", help="Use no bfloat16: slower, but alike on every CPU.")
    ] = False,
    channel: raw.Channel = 0,
    trace_spacing: raw.TraceSpacing = None,
    sample_interval: raw.SampleInterval = None,
    antenna_mhz: raw.Antenna = None,
    polarity: raw.PolarityOption = "auto",
    coupling: raw.CouplingOption = None,
    surface_ns: raw.SurfaceTime = None,
    scale_to_antenna: Annotated[bool, typer.Option("--scale-to-antenna", help=SCALE_HELP)] = False,
    preset: raw.PresetOption = None,
    metres_per_pixel: raw.MetresPerPixel = None,
    ns_per_pixel: raw.NsPerPixel = None,
) -> None:
    """List the defects in raw surveys or images, with a report.

    For a model that does not know the scale of its training images, --preset, --metres-per-pixel and
    --ns-per-pixel describe them.
    """
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    from gpr_lightning.inference.detector import Detector
    from gpr_lightning.inference.survey_view import check_scale
    from gpr_lightning.reports.survey.findings import Findings
    from gpr_lightning.reports.survey.inputs import find_inputs, is_survey
    from gpr_lightning.reports.survey.labels import write_labels
    from gpr_lightning.reports.survey.page import write_report
    from gpr_lightning.reports.survey.scanning import Scanner
    from gpr_lightning.reports.survey.tables import write_tables

    options = PredictOptions(
        channel=channel,
        trace_spacing_m=trace_spacing,
        sample_interval_ns=sample_interval,
        antenna_mhz=antenna_mhz,
        polarity=polarity,
        coupling=coupling,
        surface_ns=surface_ns,
        permittivity=permittivity,
        preset=preset,
        metres_per_pixel=metres_per_pixel,
        ns_per_pixel=ns_per_pixel,
        scale_to_antenna=scale_to_antenna,
    )
    _check_out(out, overwrite=overwrite, labels=bool(labels))
    files = find_inputs(inputs, skipped=out / LABELS_FOLDER)
    detector = Detector.load(model, device, float32=float32)
    card = detector.card
    if card.learnt_little:
        typer.echo(LEARNT_LITTLE.format(card.val_map50), err=True)
    if all(map(is_survey, files)):
        check_scale(card, options)
    name = f"{model.absolute().parent.name}/{model.name}"
    findings = Findings(name, card, card.threshold if threshold is None else threshold, permittivity)

    out.mkdir(parents=True, exist_ok=True)
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), *Progress.get_default_columns()[1:]
    with tempfile.TemporaryFile(dir=out) as spool:
        with Progress(*columns, console=console) as bar:
            task = bar.add_task("", total=1)

            def show(name: str, done: float) -> None:
                bar.update(task, description=raw.printable(name), completed=done)

            Scanner(detector, findings, files, spool, show).scan(options)
            show("Done" if findings.sources else "Failed", 1)
        for source in findings.sources:
            for warning in source.warnings:
                typer.echo(raw.printable(f"warning: {source.name}: {warning}"), err=True)
        if findings.sources:
            write_report(findings, spool, out)
            _print_summary(write_tables(findings, out), out)
    if labels and findings.sources:
        write_labels(findings, options, labels, out / LABELS_FOLDER)
        print(f"Labels to correct: {out / LABELS_FOLDER}")
    if failures := [raw.printable(failure) for failure in findings.failures]:
        heading = [f"{len(failures):,} of {len(files):,} files were left out:"] * (len(files) > 1)
        raise UserError("\n  ".join(heading + failures))


def _check_out(out: Path, *, overwrite: bool, labels: bool) -> None:
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give --out a folder.")
    if labels and (out / LABELS_FOLDER).exists():
        raise UserError(f"{out / LABELS_FOLDER} may hold your corrections. Move it, or give another --out.")
    if not overwrite and (taken := [name for name in OUTPUTS if (out / name).exists()]):
        raise UserError(f"{out / taken[0]} exists. Give another --out, or --overwrite to replace it.")


def _print_summary(summary: dict[str, Any], out: Path) -> None:
    from gpr_lightning.data.problems import counted

    length_m = sum(source.get("length_m", 0) for source in summary["sources"])
    extent = counted(len(summary["sources"]), "file") + (f" ({length_m:,.1f} m)" if length_m else "")
    total = counted(sum(summary["defects"].values()), "defect")
    classes = ", ".join(f"{count:,} {name}" for name, count in summary["defects"].items())
    print(f"{total} in {extent} at a confidence of {summary['threshold']:g} or more: {classes}")
    if summary["trained_on"] == "simulated":
        print("The model was trained only on simulated data: its accuracy on real roads is unknown.")
    print(f"List: {out / 'defects.csv'}\nReport: {out / 'report.html'}")
