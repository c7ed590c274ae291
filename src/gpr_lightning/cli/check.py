"""The `check` command."""

import tempfile
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gpr_lightning.cli.options import Rename, parse_renames
from gpr_lightning.errors import UserError

if TYPE_CHECKING:
    from gpr_lightning.data.audit import Audit

LINES_SHOWN = 10


def check(
    data: Annotated[Path, typer.Argument(help="A labelled folder, or its data.yaml.")],
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with every file named.")] = False,
    sheet: Annotated[
        Path | None, typer.Option(help="The contact sheet, a PNG.", show_default="runs/check/NAME.png")
    ] = None,
    rename: Rename = None,
    groups: Annotated[Path | None, typer.Option(help="A CSV file with the columns image and group.")] = None,
    group_pattern: Annotated[str | None, typer.Option(help="Group images by a regular expression.")] = None,
    drop_repeats: Annotated[bool, typer.Option(help="Treat repeated passes like copies.")] = False,
) -> None:
    """Audit a labelled dataset: its labels, its splits and the copies that leak between them."""
    from pydantic import ValidationError

    from gpr_lightning.data.audit import audit_dataset
    from gpr_lightning.data.problems import counted
    from gpr_lightning.settings.data import DataSettings

    try:
        settings = DataSettings(
            root=data,
            rename=parse_renames(rename),
            groups=groups,
            group_pattern=group_pattern,
            drop_repeats=drop_repeats,
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}.") from None
    audit = audit_dataset(settings)
    summary = audit.summary() | {"contact_sheet": _write_sheet(audit, sheet)}
    if json:
        print(dumps(summary, indent=2))
    else:
        _print_report(summary)
    if errors := sum(problem.severity == "error" for problem in audit.problems):
        raise UserError(f"{data} has {counted(errors, 'error')} to correct before training.")


def _write_sheet(audit: "Audit", path: Path | None) -> str:
    from gpr_lightning.reports.contact_sheet import write_contact_sheet

    root = audit.collection.inventory.root.resolve()
    if path is None:
        path = Path("runs", "check", f"{root.name}.png")
        if path.resolve().is_relative_to(root):
            path = Path(tempfile.mkdtemp(), path.name)
    elif path.resolve().is_relative_to(root):
        raise UserError(
            f"{path} is inside the dataset, where it would count as a scan. Choose another --sheet."
        )
    try:
        write_contact_sheet(audit.collection.scans, audit.collection.class_names, path)
    except OSError as error:
        raise UserError(f"{path} cannot be written ({error.strerror}). Choose another --sheet.") from None
    return str(path)


def _print_report(summary: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    # Without markup and emoji, the user's names are printed as they are.
    console = Console(markup=False, emoji=False, highlight=False)

    def say(text: str, style: str = "") -> None:
        console.print("".join(c if c.isprintable() else "?" for c in text), style=style, soft_wrap=True)

    kind = "simulated images" if summary["simulated"] else "images"
    say(f"{summary['root']}: {summary['images']:,} {kind}, {summary['background_images']:,} without boxes")
    say(f"Width {_range(summary['image_width'])} px, height {_range(summary['image_height'])} px")

    splits = summary["splits"]
    table = Table("", "class", "all", *splits, "box width", "box height", box=box.SIMPLE_HEAD)
    for label, (name, count) in enumerate(summary["boxes"].items()):
        counts = [f"{n:,}" for n in (count, *(split["boxes"][name] for split in splits.values()))]
        table.add_row(str(label), name, *counts, *map(_range, summary["box_sizes"][name].values()))
    table.add_row("", "(images)", *(f"{part['images']:,}" for part in (summary, *splits.values())))
    console.print(table)

    for title, key in (
        ("Leaks in the given split", "leaks"),
        ("Likely repeated passes across splits", "repeats"),
    ):
        say(f"{title}: {len(summary[key]) or 'none'}", "bold")
        for files in summary[key][:LINES_SHOWN]:
            more = f" and {len(files) - 4:,} more" if len(files) > 4 else ""
            say(f"  {', '.join(files[:4])}{more}")
        if len(summary[key]) > LINES_SHOWN:
            say("  --json lists them all.")
    say(f"Problems: {len(summary['problems']) or 'none'}", "bold")
    for problem in summary["problems"]:
        say(f"  {problem['severity']}: {problem['message']}", "red" if problem["severity"] == "error" else "")
    say(f"Contact sheet: {summary['contact_sheet']}")


def _range(spread: dict[str, float] | None) -> str:
    """The median, then the extremes if they differ."""
    if spread is None:
        return "–"
    extremes = f" ({spread['min']:.0f}–{spread['max']:.0f})" if spread["min"] < spread["max"] else ""
    return f"{spread['median']:.0f}{extremes}"
