"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

from gpr_lightning.errors import UserError

SIZE_HELP = "For a recipe=paper model: the images that it will be given. By default as in its training."


def export(
    model: Annotated[Path, typer.Argument(help="A run's model.safetensors.")],
    out: Annotated[Path | None, typer.Option(help="An .onnx file. By default beside the model.")] = None,
    image_size: Annotated[
        tuple[int, int] | None, typer.Option(metavar="WIDTH HEIGHT", help=SIZE_HELP)
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export.")] = False,
) -> None:
    """Write a model as ONNX, which predict runs without PyTorch."""
    from gpr_lightning.inference.model_card import read_card

    card = read_card(model)
    out = out or model.with_suffix(".onnx")
    if out.suffix.lower() != ".onnx":
        raise UserError(f"{out} does not end in .onnx, by which `predict` knows an export. Change --out.")
    if out.exists() and not overwrite:
        raise UserError(f"{out} exists. Give another --out, or --overwrite to replace it.")
    if image_size and card.framing.kind == "strip":
        raise UserError("This model's export takes images of any size. Leave out --image-size.")
    if image_size and min(image_size) < 1:
        raise UserError("--image-size needs a width and a height of at least 1 pixel.")

    from gpr_lightning.inference.export import export_onnx
    from gpr_lightning.inference.pipeline import load_network

    typer.echo("Exporting, which can take a minute.", err=True)
    export_onnx(load_network(model, card, "cpu"), card, out, image_size)
    print(f"Wrote {out}. On two test tiles it gives the same boxes as PyTorch.")
