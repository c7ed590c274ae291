"""The list of defects for spreadsheets and GIS tools, and a summary of how it was made."""

import csv
import io
from collections import Counter
from pathlib import Path
from typing import Any

from gpr_lightning.evaluation.survey_files import DEFECTS_FILE, SUMMARY_FILE, SUMMARY_VERSION, as_cell
from gpr_lightning.files import write_json, write_text
from gpr_lightning.reports.survey.findings import COLUMNS, Findings, Source

GEOJSON_FILE = "defects.geojson"


def write_tables(findings: Findings, out: Path) -> dict[str, Any]:
    """Returns the summary."""
    listed = [(source, index, row) for source, index, row in findings.rows() if row["id"]]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([COLUMNS, *([as_cell(row[column]) for column in COLUMNS] for _, _, row in listed)])
    # Excel needs a byte-order mark to read UTF-8. Some other tools trip over one, so ASCII goes without.
    write_text(out / DEFECTS_FILE, "\ufeff" * (not text.getvalue().isascii()) + text.getvalue())

    features = [
        {"type": "Feature", "geometry": _geometry(source, index), "properties": row}
        for source, index, row in listed
    ]
    write_json(out / GEOJSON_FILE, {"type": "FeatureCollection", "features": features}, indent=None)

    counts = Counter(row["class"] for _, _, row in listed)
    summary = {
        "format_version": SUMMARY_VERSION,
        "model": findings.model,
        "trained_on": findings.card.trained_on,
        "threshold": findings.threshold,
        "defects": {name: counts[name] for name in findings.card.class_names},
        "sources": [_describe(source) for source in findings.sources],
        "failures": findings.failures,
    }
    write_json(out / SUMMARY_FILE, summary)
    return summary


def _geometry(source: Source, index: int) -> dict[str, Any] | None:
    """Always a line, since a GIS layer holds one kind of geometry."""
    if not source.courses or not len(course := source.courses[index].tolist()):
        return None
    return {"type": "LineString", "coordinates": course if len(course) > 1 else course * 2}


def _describe(source: Source) -> dict[str, Any]:
    described = {"name": source.name, "width": source.width, "height": source.height}
    if road := source.road:
        described |= {
            "traces": road.traces,
            "length_m": round(road.length_m, 2),
            "chainage_m": [round(float(end(road.route[:, 1])), 2) for end in (min, max)],
            "simulated": road.simulated,
            "imaging": road.imaging.model_dump(),
        }
    return described | {"warnings": source.warnings}
