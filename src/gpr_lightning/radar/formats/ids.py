"""IDS: a .dt file of equally long tagged records, the headers first."""

import struct
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from gpr_lightning.errors import UserError
from gpr_lightning.radar.formats import fields
from gpr_lightning.radar.formats.positions import spaced_stations
from gpr_lightning.radar.formats.records import Records, compare_count, find_records, read_start
from gpr_lightning.radar.formats.sidecars import find_sidecar
from gpr_lightning.radar.survey import Survey

SUFFIXES = (".dt",)
TAG_BYTES = 4
NUMBER_BYTES = 16
H_NUMBERS_OFFSET = 48
H_BYTES = H_NUMBERS_OFFSET + 10 * NUMBER_BYTES
MAX_HEADER_RECORDS = 1000


def read(path: Path, channel: int) -> Survey:
    fields.check_channel(path, channel)
    warnings: list[str] = []
    tag, length = struct.unpack("<c3xH", read_start(path, 6, "first record"))
    if tag != b"V":
        raise fields.impossible(path, "the first tag", tag, "V")
    fields.within(path, "the record length", length, (H_BYTES, 2**16 - 1))
    headers = _header_records(path, length)
    main = next((record for record in headers if record.startswith(b"H")), b"")
    if len(main) < H_BYTES:
        raise UserError(f"{path} has no whole H record before its traces. Copy it again.")
    stated_traces, samples = struct.unpack_from("<2i", main, 16)
    if samples != (fitting := (length - TAG_BYTES) // 2):
        raise fields.impossible(path, "the sample count", samples, f"{fitting}, to fit the record length")
    window_s = fields.number(path, "the total sweep time", _h_number(main, 3), (1e-12, 0.01))
    spacing_m = fields.number(path, "the trace spacing", _h_number(main, 6), fields.SPACING_M)

    records = find_records(
        path,
        warnings,
        samples=samples,
        samples_field="the sample count",
        dtype="<i2",
        offset=len(headers) * length,
        skip=TAG_BYTES,
        length=length,
    )
    records = _only_traces(records)
    fields.within(path, "the trace count", stated_traces, fields.TRACES)
    compare_count(records, "The trace count", stated_traces, warnings)
    if coordinates := find_sidecar(path, ".gec"):
        warnings.append(f"{coordinates.name} is not read, so the survey has no coordinates.")
    return Survey(
        path=path,
        format="ids",
        storage=records,
        sample_interval_ns=window_s * 1e9 / samples,
        trigger="distance" if spacing_m else "time",
        trace_spacing_m=spacing_m or None,
        stations=spaced_stations(records.count, spacing_m),
        antenna_mhz=_antenna_mhz(path, headers),
        warnings=tuple(warnings),
    )


def _header_records(path: Path, length: int) -> list[bytes]:
    headers: list[bytes] = []
    with path.open("rb") as stream:
        while (record := stream.read(length)) and not record.startswith(b"R"):
            headers.append(record)
            if len(headers) > MAX_HEADER_RECORDS:
                raise fields.impossible(path, "the record length", length, "one that leads to R records")
    return headers


def _h_number(record: bytes, index: int) -> str:
    return record[H_NUMBERS_OFFSET + index * NUMBER_BYTES :][:NUMBER_BYTES].decode("ascii", "replace").strip()


def _only_traces(records: Records) -> Records:
    """Drop other records from the end. One among the traces would shift every later position."""
    with records.path.open("rb") as stream:
        for count in range(records.count, 0, -1)[:MAX_HEADER_RECORDS]:
            stream.seek(records.offset + (count - 1) * records.length)
            if stream.read(1) == b"R":
                records = replace(records, count=count)
                break
    traces, tags = records.trace_headers(np.dtype("S1"))
    fields.check_traces(records.path, "the tag", traces, tags, tags == b"R", "R")
    return records


def _antenna_mhz(path: Path, headers: list[bytes]) -> float | None:
    """The transmitters' frequency, if they all state the same. It follows x, y and an angle."""
    stated = {record[TAG_BYTES + 3 * NUMBER_BYTES :][:5] for record in headers if record.startswith(b"ATX")}
    if len(stated) == 1:
        with suppress(UserError):
            return fields.number(path, "ATX", stated.pop().decode("ascii", "replace"), fields.ANTENNA_MHZ)
    return None
