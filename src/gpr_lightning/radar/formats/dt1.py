"""Sensors & Software: traces with their own headers in .DT1, a header in .HD, GPS in .GPS."""

import math
import re
from pathlib import Path

import numpy as np

from gpr_lightning.radar.formats import fields
from gpr_lightning.radar.formats.gps import header_track, read_nmea
from gpr_lightning.radar.formats.positions import measured_stations, spaced_stations
from gpr_lightning.radar.formats.records import Records, compare_count, find_records, read_start
from gpr_lightning.radar.formats.sidecars import find_sidecar, lines
from gpr_lightning.radar.formats.text_header import TextHeader
from gpr_lightning.radar.survey import Stations, Survey

SUFFIXES = (".dt1",)
SAMPLE_TYPES = {2: "<i2", 4: "<f4"}
GPS_TAG = re.compile(r"Trace\s*#\s*(\d{1,12})\b", re.IGNORECASE)
TRACE_HEADER = np.dtype(
    {
        "names": ["position", "samples", "sample_bytes", "longitude", "latitude"],
        "formats": ["<f4", "<f4", "<f4", "<f8", "<f8"],
        "offsets": [4, 8, 20, 32, 40],
        "itemsize": 128,
    }
)


def read(path: Path, channel: int) -> Survey:
    fields.check_channel(path, channel)
    warnings: list[str] = []
    header = TextHeader(path, ".HD", "=")
    records = _records(path, header, warnings)
    traces, trace_headers = records.trace_headers(TRACE_HEADER)
    counts, positions = trace_headers["samples"], trace_headers["position"]
    expected = f"{records.samples}, the NUMBER OF PTS/TRC"
    fields.check_traces(path, "the sample count", traces, counts, counts == records.samples, expected)

    unit_m = _unit_m(header)
    step_m = header.number("STEP SIZE USED", (-1000, 1000), default=math.nan) * unit_m
    spacing_m, stations = None, None
    if step_m != 0:
        possible = np.abs(positions) <= fields.POSITION[1]
        fields.check_traces(path, "the position", traces, positions, possible, "a distance along the line")
        spacing_m, stations = _chainage(header, traces, positions.astype(float) * unit_m, step_m, warnings)

    track = read_nmea(find_sidecar(path, ".gps"), GPS_TAG, 1, warnings)
    # The same words of the trace header can hold local coordinates.
    if track is None and any("LATLONG" in line.upper() for line in lines(header.path)):
        track = header_track(traces, trace_headers["latitude"], trace_headers["longitude"])
    separation = header.remark("ANTENNA SEPARATION", fields.SPACING_M, warnings)
    return Survey(
        path=path,
        format="dt1",
        storage=records,
        sample_interval_ns=header.number("TOTAL TIME WINDOW", fields.WINDOW_NS) / records.samples,
        trigger="distance" if spacing_m else "time" if step_m == 0 else None,
        trace_spacing_m=spacing_m,
        stations=stations,
        antenna_mhz=header.remark("NOMINAL FREQUENCY", fields.ANTENNA_MHZ, warnings),
        antenna_separation_m=None if separation is None else separation * unit_m,
        time_zero_sample=header.remark("TIMEZERO AT POINT", (-records.samples, records.samples), warnings),
        track=track,
        warnings=tuple(warnings),
    )


def _records(path: Path, header: TextHeader, warnings: list[str]) -> Records:
    samples = header.count("NUMBER OF PTS/TRC", fields.SAMPLES)
    first = np.frombuffer(read_start(path, TRACE_HEADER.itemsize, "first trace header"), TRACE_HEADER)
    if (sample_bytes := first["sample_bytes"].item()) not in SAMPLE_TYPES:
        raise fields.impossible(path, "bytes per sample", sample_bytes, "2 or 4")
    records = find_records(
        path,
        warnings,
        samples=samples,
        samples_field="NUMBER OF PTS/TRC",
        dtype=SAMPLE_TYPES[sample_bytes],
        skip=TRACE_HEADER.itemsize,
    )
    compare_count(records, "NUMBER OF TRACES", header.count("NUMBER OF TRACES", fields.TRACES, 0), warnings)
    return records


def _unit_m(header: TextHeader) -> float:
    unit = header.text("POSITION UNITS")
    if re.fullmatch(r"m|met(er|re)s?", unit, re.IGNORECASE):
        return 1.0
    if re.fullmatch(r"ft|feet|foot", unit, re.IGNORECASE):
        return fields.METRES_PER_FOOT
    raise fields.impossible(header.path, "POSITION UNITS", unit, "m or ft")


def _chainage(
    header: TextHeader, traces: np.ndarray, metres: np.ndarray, step_m: float, warnings: list[str]
) -> tuple[float | None, Stations | None]:
    """The spacing and stations. The traces' own positions overrule the header, whose step may be NaN."""
    unit_m = _unit_m(header)
    start, final = (
        header.remark(f"{end} POSITION", fields.POSITION, warnings) for end in ("STARTING", "FINAL")
    )
    spacing_m, stations = measured_stations(traces, metres, warnings)
    if spacing_m is None:
        if math.isnan(step_m):
            return None, None
        return abs(step_m), spaced_stations(traces[-1] + 1, step_m, (start or 0) * unit_m)

    if start is not None and final is not None:
        stated = np.array([start, final]) * unit_m
        if np.abs(stated - metres[[0, -1]]).max() > 1.5 * spacing_m:
            warnings.append(
                f"STARTING and FINAL POSITION give {stated[0]:g} to {stated[1]:g} m, "
                f"but the traces run from {metres[0]:g} to {metres[-1]:g} m, which is used."
            )
    # The stated step has no float32 rounding.
    if math.isclose(abs(step_m), spacing_m, rel_tol=1e-3):
        return abs(step_m), stations
    if not math.isnan(step_m):
        warnings.append(
            f"STEP SIZE USED is {step_m:g} m, but the traces are {spacing_m:g} m apart, which is used."
        )
    return spacing_m, stations
