"""The `simulate` command."""

from pathlib import Path
from typing import Annotated

import typer

from gpr_lightning.errors import UserError
from gpr_lightning.settings.data import Scene


def simulate(
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    scene: Annotated[Scene, typer.Option(help="The first paper's defects, or the second's.")] = "interlayer",
    images: Annotated[int, typer.Option(min=10, max=100_000)] = 400,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Write a labelled dataset of simulated scans."""
    from gpr_lightning.simulation.dataset import write_dataset

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} already holds files. Give --out a new or empty folder.")
    write_dataset(out, scene, images, seed)
    print(f"Wrote {images} simulated {scene} scans to {out}")
