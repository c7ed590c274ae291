"""The `simulate` command."""

from pathlib import Path
from typing import Annotated

import typer

from gpr_lightning.cli.survey_options import progress_bar
from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import Scene


def simulate(
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    scene: Annotated[Scene, typer.Option(help="The first paper's defects, or the second's.")] = "interlayer",
    images: Annotated[int | None, typer.Option(min=10, max=100_000, help="400 by default.")] = None,
    survey_km: Annotated[
        float | None, typer.Option(metavar="KM", help="Write a raw survey this long instead, 0.02 to 200.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Write labelled simulated scans, or a raw survey with its true defects."""
    from gpr_lightning.simulation.dataset import write_dataset
    from gpr_lightning.simulation.survey_file import SURVEY_NAME, TRUTH_NAME, write_survey

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} already holds files. Give --out a new or empty folder.")
    if survey_km is None:
        write_dataset(out, scene, images or 400, seed)
        print(f"Wrote {images or 400} simulated {scene} scans to {out}")
        return
    if images:
        raise UserError("A survey is one raw file, so give either --images or --survey-km.")
    defects = write_survey(out, scene, survey_km, seed, progress_bar("Simulating"))
    print(f"Wrote {survey_km:g} simulated km to {out / SURVEY_NAME}, and {defects:,} defects to {TRUTH_NAME}")
