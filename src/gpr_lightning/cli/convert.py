"""The `convert` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gpr_lightning.cli import survey_options as shared
from gpr_lightning.errors import UserError
from gpr_lightning.settings.imaging import Imaging
from gpr_lightning.settings.survey import SurveyOptions

if TYPE_CHECKING:
    from gpr_lightning.radar.survey_image import SurveyImage

Like = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Take scale and preprocessing from a model or a converted image."),
]
Window = Annotated[
    float | None, shared.positive_option("--window-ns", "NS", "How far below the surface the images reach.")
]


def convert(
    surveys: Annotated[
        list[Path], typer.Argument(metavar="SURVEY...", help="Raw files, or folders of them.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for the images. Those already there are kept.")],
    preset: shared.PresetOption = None,
    like: Like = None,
    metres_per_pixel: shared.MetresPerPixel = None,
    ns_per_pixel: shared.NsPerPixel = None,
    window_ns: Window = None,
    columns: Annotated[int, typer.Option(min=64, max=20_000, help="Each image's width in pixels.")] = 1005,
    channel: shared.Channel = 0,
    trace_spacing: shared.TraceSpacing = None,
    sample_interval: shared.SampleInterval = None,
    antenna_mhz: shared.Antenna = None,
    coupling: shared.CouplingOption = None,
    polarity: shared.PolarityOption = "auto",
    surface_ns: shared.SurfaceTime = None,
) -> None:
    """Turn raw surveys into preprocessed images to label."""
    from gpr_lightning.data.conversion import write_images
    from gpr_lightning.radar.defaults import default_imaging
    from gpr_lightning.radar.reading import SURVEY_SUFFIXES, find_surveys, open_survey
    from gpr_lightning.radar.survey_image import SurveyImage

    if like and (preset or metres_per_pixel or ns_per_pixel or window_ns):
        raise UserError("--like sets the preset, the scale and the window. Leave those options out.")
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. Give --out a folder.")
    if not (files := find_surveys(surveys)):
        raise UserError(f"{surveys[0]} holds no raw file. They end in {', '.join(SURVEY_SUFFIXES)}.")
    options = SurveyOptions(
        channel=channel,
        trace_spacing_m=trace_spacing,
        sample_interval_ns=sample_interval,
        antenna_mhz=antenna_mhz,
        coupling=coupling,
        polarity=polarity,
        surface_ns=surface_ns,
    )
    given, failed = _imaging_of(like) if like else None, 0
    for path in files:
        try:
            survey = open_survey(path, options)
            imaging = given or default_imaging(
                survey, options, preset, metres_per_pixel, ns_per_pixel, window_ns
            )
            image = SurveyImage(survey, imaging, options)
            shared.print_warnings(path, [*image.warnings, *_check_antenna(image, like)])
            cuts = write_images(image, out, columns, shared.progress_bar("Converting"))
        except UserError as error:
            if len(files) == 1:
                raise
            typer.echo(shared.printable(f"error: {error}"), err=True)
            failed += 1
        else:
            print(shared.printable(_summary(image, len(cuts))), flush=True)
    if failed:
        raise UserError(f"{failed} of {len(files)} surveys were not converted.")


def _imaging_of(path: Path) -> Imaging:
    from gpr_lightning.data.images import decode_image
    from gpr_lightning.inference.model_card import read_card

    source = decode_image(path).record if path.suffix.lower() == ".png" else read_card(path)
    if source is None or source.imaging is None:
        raise UserError(
            f"{path} records no scale. Give --like a converted image, or a model trained on some."
        )
    return source.imaging


def _check_antenna(image: "SurveyImage", like: Path | None) -> list[str]:
    survey, imaging = image.survey, image.imaging
    if survey.antenna_mhz is None:
        return [
            f"The antenna is unknown. The signal peaks at {image.peak_mhz:.0f} MHz, and is treated as from "
            f"{imaging.antenna_mhz:g} MHz. Give --antenna-mhz to settle it."
        ]
    if not imaging.suits(survey.antenna_mhz):
        raise UserError(
            f"{survey.path} is from a {survey.antenna_mhz:g} MHz antenna, too far from the "
            f"{imaging.antenna_mhz:g} MHz of {like}. Leave out --like, or correct --antenna-mhz."
        )
    return []


def _summary(image: "SurveyImage", count: int) -> str:
    imaging, calibration = image.imaging, image.calibration
    return (
        f"{image.survey.path.name}: {image.length_m:,.1f} m in {count:,} image{'s' * (count > 1)} at "
        f"{imaging.metres_per_pixel:.3g} m by {imaging.ns_per_pixel:.3g} ns a pixel; "
        f"{imaging.coupling}-coupled, surface at {calibration.surface_ns:.1f} ns, "
        f"sign {'kept' if calibration.leveller.polarity > 0 else 'inverted'}"
    )
