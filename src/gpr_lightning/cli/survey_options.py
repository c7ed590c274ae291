"""Options that the tools for raw surveys share."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from gpr_lightning.settings.data import Scene
from gpr_lightning.settings.imaging import Coupling
from gpr_lightning.settings.survey import Polarity


def positive_option(flag: str, unit: str, description: str) -> Any:
    def check(value: float | None) -> float | None:
        if value is not None and not 0 < value < math.inf:
            raise typer.BadParameter("give a number above 0.")
        return value

    return typer.Option(flag, metavar=unit, help=description, callback=check)


Channel = Annotated[int, typer.Option("--channel", min=0, help="Of a file with several, counted from 0.")]
TraceSpacing = Annotated[
    float | None, positive_option("--trace-spacing", "METRES", "Supply or replace the file's trace spacing.")
]
SampleInterval = Annotated[
    float | None, positive_option("--sample-interval", "NS", "Replace the file's sample interval.")
]
Antenna = Annotated[
    float | None, positive_option("--antenna-mhz", "MHZ", "Supply or replace the antenna's frequency.")
]
SurfaceTime = Annotated[
    float | None,
    positive_option("--surface-ns", "NS", "Roughly when the surface echoes, if the wrong wave was taken."),
]
PolarityOption = Annotated[
    Polarity,
    typer.Option("--polarity", help="Keep or invert the file's sign, instead of taking it from the surface."),
]
CouplingOption = Annotated[
    Coupling | None, typer.Option("--coupling", help="Whether the antenna was above the road or on it.")
]
PresetOption = Annotated[
    Scene | None, typer.Option("--preset", help="The first paper's preprocessing, or the second's.")
]
MetresPerPixel = Annotated[
    float | None, positive_option("--metres-per-pixel", "METRES", "The images' scale along the road.")
]
NsPerPixel = Annotated[float | None, positive_option("--ns-per-pixel", "NS", "The images' scale in time.")]


def progress_bar(description: str) -> Callable[[Sequence[Any]], Iterable[Any]]:
    """Shown on a terminal only, and cleared when done."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return partial(
        track, description=description, console=console, transient=True, disable=not console.is_terminal
    )


def print_warnings(path: Path, warnings: Iterable[str]) -> None:
    for warning in warnings:
        typer.echo(printable(f"warning: {path.name}: {warning}"), err=True)


def printable(text: str) -> str:
    """File names can hold characters that a terminal cannot show, or would obey."""
    return "".join(character if character.isprintable() else "?" for character in text)
