"""The `info` command."""

from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gpr_lightning.cli.survey_options import Channel, printable

if TYPE_CHECKING:
    from gpr_lightning.radar.survey import Survey

LINES = {
    "format": ("Format", "{}"),
    "channels": ("Channels", "{}"),
    "traces": ("Traces", "{:,}"),
    "samples_per_trace": ("Samples per trace", "{:,}"),
    "time_window_ns": ("Time window", "{:g} ns"),
    "sample_interval_ns": ("Sample interval", "{:.4g} ns"),
    "trigger": ("Triggered by", "{}"),
    "trace_spacing_m": ("Trace spacing", "{:.4g} m"),
    "length_m": ("Length", "{:,.2f} m"),
    "antenna_mhz": ("Antenna", "{:g} MHz"),
    "antenna_separation_m": ("Antenna separation", "{:g} m"),
    "gps_fixes": ("GPS fixes", "{:,}"),
}


def info(
    survey: Annotated[
        Path, typer.Argument(help="A raw file: .rd3, .rd7, .dzt, .dt1, .iprb, .dt, SEG-Y or gprMax.")
    ],
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with null for what is unknown.")] = False,
    channel: Channel = 0,
) -> None:
    """Describe a raw radar file."""
    from gpr_lightning.radar.reading import read_survey

    summary = _summarise(read_survey(survey, channel=channel))
    if json:
        print(dumps(summary, indent=2))
        return
    for key, (label, template) in LINES.items():
        print(f"{label:<20}{'unknown' if summary[key] is None else template.format(summary[key])}")
    for warning in summary["warnings"]:
        typer.echo(printable(f"warning: {warning}"), err=True)


def _summarise(survey: "Survey") -> dict[str, Any]:
    derived = {"length_m": _length_m(survey), "gps_fixes": len(survey.track or ())}
    return {key: derived[key] if key in derived else getattr(survey, key) for key in (*LINES, "warnings")}


def _length_m(survey: "Survey") -> float | None:
    """From the first trace that has a chainage to the last."""
    if survey.stations is None:
        return None
    first, last = survey.chainage_m(survey.stations.traces[[0, -1]].clip(0, survey.traces - 1))
    return float(abs(last - first))
