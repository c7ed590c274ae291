"""`report.html`: one file that needs no network. Its pictures are decoded only when they are scrolled to."""

import base64
import math
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

import numpy as np
from jinja2 import Environment

from gpr_lightning.files import replacing
from gpr_lightning.inference.defects import metres_per_ns
from gpr_lightning.reports.survey.findings import EDGES, PLACES, Findings, Source, repair, rounded

REPORT_FILE = "report.html"
SCRIPTS = ("state.js", "overview.js", "radargram.js", "list.js", "controls.js")


def write_report(findings: Findings, spool: IO[bytes], out: Path) -> None:
    def asset(name: str) -> str:
        return files(__package__).joinpath(name).read_text("utf-8")

    def pictures() -> Iterator[tuple[str, str]]:
        for number, source in enumerate(findings.sources):
            for index, strip in enumerate(source.strips):
                yield f"strip-{number}-{index}", base64.b64encode(strip.read(spool)).decode()

    sources, roads = findings.sources, [source.road for source in findings.sources if source.road]
    page = Environment(autoescape=True, trim_blocks=True).from_string(asset("report.html.jinja"))
    parts = page.generate(
        title=sources[0].name if len(sources) == 1 else f"{len(sources):,} files",
        findings=findings,
        roads=roads,
        length_m=sum(road.length_m for road in roads),
        warnings=[f"{source.name}: {warning}" for source in sources for warning in source.warnings],
        data=_data(findings),
        style=asset("report.css"),
        script="\n".join(map(asset, SCRIPTS)),
        pictures=pictures(),
    )
    with replacing(out / REPORT_FILE) as stream:
        stream.writelines(part.encode(errors="backslashreplace") for part in parts)


def _data(findings: Findings) -> dict[str, Any]:
    numbers = {source: number for number, source in enumerate(findings.sources)}
    return {
        "threshold": findings.threshold,
        "lowest": findings.lowest_score,
        "metresPerNs": metres_per_ns(findings.permittivity),
        "classes": [{"name": name, "repair": repair(name)} for name in findings.card.class_names],
        "sources": [_source(source) for source in findings.sources],
        "defects": [
            {key: row[key] for key in ("id", *PLACES) if row[key] is not None}
            | {
                "source": numbers[source],
                "label": int(source.found.labels[index]),
                "confidence": _on_its_side(row, findings.threshold),
                "box": [row[edge] for edge in EDGES],
            }
            for source, index, row in findings.rows()
        ],
    }


def _on_its_side(row: dict[str, Any], threshold: float) -> float:
    """Rounding must not carry a confidence across the threshold, or the page would differ from the list."""
    return (
        max(row["confidence"], threshold)
        if row["id"]
        else min(row["confidence"], math.nextafter(threshold, 0))
    )


def _source(source: Source) -> dict[str, Any]:
    shown = {"name": source.name, "width": source.width, "height": source.height}
    shown["strips"] = [strip[:2] for strip in source.strips]
    if road := source.road:
        x, chainage, latitudes, longitudes = road.route.T
        located = ~np.isnan(latitudes)
        shown["road"] = {
            "length": road.length_m,
            "x": x.round(1).tolist(),
            "chainage": chainage.round(3).tolist(),
            "track": [
                [rounded(value, 7) for value in point]
                for point in np.c_[x.round(), latitudes, longitudes][located]
            ],
            "topNs": float(road.imaging.time_ns(0)),
            "nsPerPixel": road.imaging.ns_per_pixel,
        }
    return shown
