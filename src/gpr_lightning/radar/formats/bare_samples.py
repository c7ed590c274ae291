"""What MALA and ImpulseRadar share: a file of bare samples, and the header keys that describe it."""

import math
from pathlib import Path

from gpr_lightning.radar.formats import fields
from gpr_lightning.radar.formats.records import Records, compare_count, find_records
from gpr_lightning.radar.formats.text_header import TextHeader


def bare_records(path: Path, header: TextHeader, dtype: str, warnings: list[str]) -> Records:
    samples = header.count("SAMPLES", fields.SAMPLES)
    records = find_records(path, warnings, samples=samples, samples_field="SAMPLES", dtype=dtype)
    compare_count(records, "LAST TRACE", header.count("LAST TRACE", fields.TRACES, default=0), warnings)
    return records


def sample_interval_ns(header: TextHeader, samples: int, warnings: list[str]) -> float:
    """From FREQUENCY, which is the sampling rate. TIMEWINDOW goes stale when a file is edited."""
    if "FREQUENCY" not in header and "TIMEWINDOW" in header:
        return header.number("TIMEWINDOW", fields.WINDOW_NS) / samples
    interval_ns = 1000 / header.number("FREQUENCY", fields.SAMPLING_MHZ)
    stated_ns = header.remark("TIMEWINDOW", fields.WINDOW_NS, warnings)
    if stated_ns and not math.isclose(stated_ns, samples * interval_ns, rel_tol=0.01):
        warnings.append(
            f"TIMEWINDOW is {stated_ns:g} ns, but SAMPLES and FREQUENCY give {samples * interval_ns:g} ns, "
            "which is used."
        )
    return interval_ns
