"""ImpulseRadar: bare samples in .iprb, a header in .iprh, GPS in .cor. Each channel has its own files."""

import re
from pathlib import Path

from gpr_lightning.radar.formats import fields
from gpr_lightning.radar.formats.antennas import antenna_mhz
from gpr_lightning.radar.formats.bare_samples import bare_records, sample_interval_ns
from gpr_lightning.radar.formats.gps import read_cor
from gpr_lightning.radar.formats.positions import spaced_stations
from gpr_lightning.radar.formats.sidecars import find_sidecar
from gpr_lightning.radar.formats.text_header import TextHeader
from gpr_lightning.radar.survey import Survey

SUFFIXES = (".iprb",)
SAMPLE_TYPES = {"16": "<i2", "32": "<i4"}
CHANNEL_ENDING = re.compile(r"(?<=.)_(?:\d|A\d\d)$", re.IGNORECASE)


def read(path: Path, channel: int) -> Survey:
    fields.check_channel(path, channel)
    warnings: list[str] = []
    header = TextHeader(path, ".iprh", ":")
    if (bits := header.text("DATA VERSION")) not in SAMPLE_TYPES:
        raise fields.impossible(header.path, "DATA VERSION", bits, "16 or 32")
    records = bare_records(path, header, SAMPLE_TYPES[bits], warnings)
    source = header.text("TRIG SOURCE", default="wheel").lower()
    # USER DISTANCE INTERVAL is only what the operator asked for.
    spacing_m = header.number("DISTANCE INTERVAL", fields.SPACING_M, default=0) if "wheel" in source else 0
    all_channels = path.with_stem(CHANNEL_ENDING.sub("", path.stem))
    return Survey(
        path=path,
        format="impulseradar",
        storage=records,
        sample_interval_ns=sample_interval_ns(header, records.samples, warnings),
        trigger="distance" if spacing_m else "time" if "time" in source else None,
        trace_spacing_m=spacing_m or None,
        stations=spaced_stations(records.count, spacing_m),
        antenna_mhz=antenna_mhz(header.text("ANTENNA", default="")),
        antenna_separation_m=header.remark("ANTENNA SEPARATION", fields.SPACING_M, warnings),
        time_zero_sample=header.remark("ZERO LEVEL", (-records.samples, records.samples), warnings),
        track=read_cor(find_sidecar(path, ".cor") or find_sidecar(all_channels, ".cor"), warnings),
        warnings=tuple(warnings),
    )
