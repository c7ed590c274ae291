"""GSSI: headers and samples in .DZT, GPS in .DZG."""

import re
import struct
from pathlib import Path

from gpr_lightning.radar.formats import fields
from gpr_lightning.radar.formats.antennas import antenna_coupling, antenna_mhz
from gpr_lightning.radar.formats.gps import read_nmea
from gpr_lightning.radar.formats.positions import spaced_stations
from gpr_lightning.radar.formats.records import find_records, read_start
from gpr_lightning.radar.formats.sidecars import find_sidecar
from gpr_lightning.radar.survey import Survey

SUFFIXES = (".dzt",)
HEADER_BYTES = 1024
MAX_CHANNELS = 64
MARKER_SAMPLES = 2
TYPE_AND_BIAS = {8: ("u1", 2**7), 16: ("<u2", 2**15), 32: ("<i4", 0)}
GPS_TAG = re.compile(r"\$GSSIS,(\d{1,12})\b")


def read(path: Path, channel: int) -> Survey:
    warnings: list[str] = []
    header = read_start(path, HEADER_BYTES, "header")
    offset_code, samples, bits = struct.unpack_from("<3H", header, 2)
    (per_metre,) = struct.unpack_from("<f", header, 14)
    (channels,) = struct.unpack_from("<H", header, 52)
    if bits not in TYPE_AND_BIAS:
        raise fields.impossible(path, "bits per sample", bits, "8, 16 or 32")
    fields.within(path, "samples per trace", samples, (MARKER_SAMPLES + 1, 2**16 - 1))
    fields.within(path, "channels", channels, (1, MAX_CHANNELS))
    fields.check_channel(path, channel, channels)
    spacing_m = 1 / fields.within(path, "traces per metre", per_metre, (0.001, 10**6)) if per_metre else None

    header_blocks = offset_code if offset_code < HEADER_BYTES else channels
    fields.within(path, "data offset", header_blocks, (channels, path.stat().st_size // HEADER_BYTES))
    own_header = read_start(path, (channel + 1) * HEADER_BYTES, "header")[-HEADER_BYTES:]
    (window_ns,) = struct.unpack_from("<f", own_header, 26)
    antenna = own_header[98:112].partition(b"\0")[0].decode("ascii", "replace")

    dtype, bias = TYPE_AND_BIAS[bits]
    trace_bytes = samples * bits // 8
    records = find_records(
        path,
        warnings,
        samples=samples,
        samples_field="samples per trace",
        dtype=dtype,
        offset=header_blocks * HEADER_BYTES,
        skip=channel * trace_bytes,
        length=channels * trace_bytes,
    )
    return Survey(
        path=path,
        format="gssi",
        storage=records,
        bias=bias,
        marker_samples=MARKER_SAMPLES,
        channels=channels,
        sample_interval_ns=fields.within(path, "time window", window_ns, fields.WINDOW_NS) / samples,
        trigger="distance" if spacing_m else "time",
        trace_spacing_m=spacing_m,
        stations=spaced_stations(records.count, spacing_m),
        antenna_mhz=antenna_mhz(antenna),
        coupling=antenna_coupling(antenna),
        track=read_nmea(find_sidecar(path, ".dzg"), GPS_TAG, 0, warnings),
        warnings=tuple(warnings),
    )
