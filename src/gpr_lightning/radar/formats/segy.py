"""SEG-Y as radar software exports it: in either byte order, with the sample interval in picoseconds."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from gpr_lightning.radar.formats import fields
from gpr_lightning.radar.formats.gps import header_track
from gpr_lightning.radar.formats.positions import measured_stations, path_lengths
from gpr_lightning.radar.formats.records import Records, find_records, read_start
from gpr_lightning.radar.survey import Survey
from gpr_lightning.radar.track import Track

SUFFIXES = (".sgy", ".segy", ".seg")
TEXT_BYTES = 3200
HEADER_BYTES = 3600
IBM_FLOAT = 1
SAMPLE_TYPES = {IBM_FLOAT: "u4", 2: "i4", 3: "i2", 5: "f4", 8: "i1"}
FEET = 2
LENGTH_UNITS = (0, 1)
DEGREES_PER_UNIT = {2: 1 / 3600, 3: 1.0}
TRACE_HEADER = np.dtype(
    {
        "names": ["scalar", "x", "y", "unit", "samples", "interval", "nmea_longitude", "nmea_latitude"],
        "formats": ["i2", "i4", "i4", "i2", "u2", "u2", "f8", "f8"],
        "offsets": [70, 72, 76, 88, 114, 116, 182, 190],
        "itemsize": 240,
    }
)


@dataclass(frozen=True)
class IbmFloats:
    """32-bit words that hold a sign, a power of 16 in excess of 64, and a 24-bit fraction."""

    words: Records

    @property
    def shape(self) -> tuple[int, int]:
        return self.words.shape

    def load(self, start: int, stop: int) -> np.ndarray:
        words = self.words.load(start, stop)
        exponents = (words >> 24 & 0x7F).astype(np.int32) - 64
        sizes = np.ldexp((words & 0xFFFFFF).astype(np.float64), 4 * exponents - 24)
        return np.where(words >> 31, -sizes, sizes)


def read(path: Path, channel: int) -> Survey:
    fields.check_channel(path, channel)
    warnings: list[str] = []
    header = read_start(path, HEADER_BYTES, "header")
    # Every type is below 256, so only one order can give a valid one.
    order: Literal["<", ">"] = "<" if header[3224] else ">"
    interval_ps, samples, sample_type = struct.unpack_from(f"{order}H2xH2xh", header, 3216)
    (length_unit,) = struct.unpack_from(f"{order}h", header, 3254)
    revision, extra_texts = struct.unpack_from(f"{order}H2xh", header, 3500)
    if sample_type not in SAMPLE_TYPES:
        raise fields.impossible(path, "the sample type", sample_type, "1, 2, 3, 5 or 8")
    offset = HEADER_BYTES
    if revision:
        room = (path.stat().st_size - HEADER_BYTES) // TEXT_BYTES
        fields.within(path, "the number of extended text headers", extra_texts, (0, room))
        offset += extra_texts * TEXT_BYTES

    fields.within(path, "samples per trace", samples, (1, 2**16 - 1))
    records = find_records(
        path,
        warnings,
        samples=samples,
        samples_field="samples per trace",
        dtype=order + SAMPLE_TYPES[sample_type],
        offset=offset,
        skip=TRACE_HEADER.itemsize,
    )
    traces, headers = records.trace_headers(TRACE_HEADER.newbyteorder(order))
    counts = headers["samples"]
    expected = f"{samples}, the samples per trace of the file"
    fields.check_traces(path, "the sample count", traces, counts, np.isin(counts, (0, samples)), expected)
    interval_ps = interval_ps or int(headers["interval"][0])

    spacing_m, stations = None, None
    if np.isin(headers["unit"], LENGTH_UNITS).all():
        points = _source_points(headers) * (fields.METRES_PER_FOOT if length_unit == FEET else 1)
        if (metres := _chainage_m(points, warnings)) is not None:
            spacing_m, stations = measured_stations(traces, metres, warnings)
    return Survey(
        path=path,
        format="segy",
        storage=IbmFloats(records) if sample_type == IBM_FLOAT else records,
        sample_interval_ns=fields.within(path, "the sample interval", interval_ps, (1, 2**16 - 1)) / 1000,
        trigger="distance" if spacing_m else None,
        trace_spacing_m=spacing_m,
        stations=stations,
        track=_track(traces, headers),
        warnings=tuple(warnings),
    )


def _source_points(headers: np.ndarray) -> np.ndarray:
    """X and Y (traces, 2). A negative scalar divides, a positive one multiplies, and 0 means 1."""
    scalars = headers["scalar"].astype(float)[:, None]
    return np.column_stack([headers["x"], headers["y"]]) * scalars.clip(min=1) / (-scalars).clip(min=1)


def _chainage_m(points: np.ndarray, warnings: list[str]) -> np.ndarray | None:
    """X is the chainage itself unless Y varies too, as on a map grid."""
    if not np.ptp(points[:, 1]):
        return points[:, 0]
    # Far from the grid's origin, zeros stand for a trace without a position.
    if not points.any(axis=1).all() and np.diff(path_lengths(points)).max() > fields.SPACING_M[1]:
        warnings.append("Some traces have no source coordinates, so none are used. Give the trace spacing.")
        return None
    return path_lengths(points)


def _track(traces: np.ndarray, headers: np.ndarray) -> Track | None:
    for unit, degrees in DEGREES_PER_UNIT.items():
        if (angular := headers["unit"] == unit).any():
            longitudes, latitudes = _source_points(headers[angular]).T * degrees
            return header_track(traces[angular], latitudes, longitudes)

    # Other exports keep unrelated integers in these bytes, so every trace must hold an angle or nothing.
    packed = np.array([headers["nmea_latitude"], headers["nmea_longitude"]])
    if not (np.abs(packed) <= 18_000).all():
        return None
    whole, minutes = np.divmod(np.abs(packed), 100)
    fixed = (np.abs(packed) > 1e-6).all(axis=0)
    if (minutes >= 60).any() or packed[:, ~fixed].any():
        return None
    latitudes, longitudes = np.sign(packed) * (whole + minutes / 60)
    return header_track(traces, latitudes, longitudes)
