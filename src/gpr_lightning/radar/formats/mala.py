"""MALA: bare samples in .rd3 or .rd7, a header in .rad, GPS in .cor."""

from pathlib import Path

from gpr_lightning.radar.formats import fields
from gpr_lightning.radar.formats.antennas import antenna_coupling, antenna_mhz
from gpr_lightning.radar.formats.bare_samples import bare_records, sample_interval_ns
from gpr_lightning.radar.formats.gps import read_cor
from gpr_lightning.radar.formats.positions import spaced_stations
from gpr_lightning.radar.formats.sidecars import find_sidecar
from gpr_lightning.radar.formats.text_header import TextHeader
from gpr_lightning.radar.survey import Survey

SAMPLE_TYPES = {".rd3": "<i2", ".rd7": "<i4"}
SUFFIXES = tuple(SAMPLE_TYPES)
SIMULATED_COMMENT = "Simulated by gpr_lightning"


def read(path: Path, channel: int) -> Survey:
    fields.check_channel(path, channel)
    warnings: list[str] = []
    header = TextHeader(path, ".rad", ":")
    records = bare_records(path, header, SAMPLE_TYPES[path.suffix.lower()], warnings)
    # The distance interval can be left over from an earlier survey with the wheel.
    by_time = header.count("TIME FLAG", (0, 1), default=0)
    by_wheel = header.count("DISTANCE FLAG", (0, 1), default=1 - by_time)
    spacing_m = header.number("DISTANCE INTERVAL", fields.SPACING_M, default=0) if by_wheel else 0
    start_m = header.number("START POSITION", fields.POSITION, default=0) if spacing_m else 0
    antenna = header.text("ANTENNAS", default="")
    return Survey(
        path=path,
        format="mala",
        storage=records,
        sample_interval_ns=sample_interval_ns(header, records.samples, warnings),
        trigger="distance" if spacing_m else "time" if by_time else None,
        trace_spacing_m=spacing_m or None,
        stations=spaced_stations(records.count, spacing_m, start_m),
        antenna_mhz=antenna_mhz(antenna),
        coupling=antenna_coupling(antenna),
        antenna_separation_m=header.remark("ANTENNA SEPARATION", fields.SPACING_M, warnings),
        simulated=header.text("COMMENT", default="") == SIMULATED_COMMENT,
        track=read_cor(find_sidecar(path, ".cor"), warnings),
        warnings=tuple(warnings),
    )
