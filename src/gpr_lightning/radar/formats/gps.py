"""GPS fixes from sidecars and trace headers."""

import re
from pathlib import Path

import numpy as np
import pynmea2

from gpr_lightning.radar.formats.sidecars import lines
from gpr_lightning.radar.track import Track

Fix = tuple[int, float, float]
"""A trace from 0, with its latitude and longitude."""

_DEGREES = r"(\d{1,3}(?:[.,]\d+)?)"
_COR_LINE = re.compile(rf"(\d{{1,12}})\s.*?\s{_DEGREES}\s+([NS])\s+{_DEGREES}\s+([EW])\b", re.IGNORECASE)
# A cut sentence runs into the next one, which is still whole.
_SENTENCE = re.compile(r"\$[A-Z]{2}(GGA|RMC),[^$*]*(?:\*[0-9A-Fa-f]{2})?")


def read_cor(path: Path | None, warnings: list[str]) -> Track | None:
    """A MALA or ImpulseRadar table: trace from 1, date, time, decimal degrees with their hemispheres."""
    if path is None:
        return None
    fixes: list[Fix] = []
    damaged = 0
    for line in lines(path):
        if not (match := _COR_LINE.match(line)):
            damaged += 1
            continue
        latitude = float(match[2].replace(",", ".")) * (1 if match[3] in "Nn" else -1)
        longitude = float(match[4].replace(",", ".")) * (1 if match[5] in "Ee" else -1)
        if abs(latitude) > 90 or abs(longitude) > 180:
            damaged += 1
        elif latitude or longitude:
            fixes.append((int(match[1]) - 1, latitude, longitude))
    return _logged_track(path, fixes, damaged, warnings)


def read_nmea(path: Path | None, tag: re.Pattern[str], first_trace: int, warnings: list[str]) -> Track | None:
    """NMEA sentences, each for the trace that the last `tag` before it names, counted from `first_trace`."""
    if path is None:
        return None
    fixes: dict[str, list[Fix]] = {}
    previous: dict[str, str] = {}
    trace = None
    damaged = 0
    for line in lines(path):
        if tagged := tag.search(line):
            trace = int(tagged[1]) - first_trace
        for match in _SENTENCE.finditer(line):
            text, kind = match[0], match[1]
            # Between updates the logger repeats its last sentence, although the antenna has moved on.
            if trace is None or previous.get(kind) == text:
                continue
            previous[kind] = text
            try:
                position = _position(pynmea2.parse(text, check=True))
            except ValueError:
                damaged += 1
                continue
            fixes.setdefault(kind, []).extend([(trace, *position)] if position else [])
    # Where a log has both kinds, RMC lags behind GGA, and mixing them would make the track zigzag.
    return _logged_track(path, fixes.get("GGA", fixes.get("RMC", [])), damaged, warnings)


def header_track(traces: np.ndarray, latitudes: np.ndarray, longitudes: np.ndarray) -> Track | None:
    """The fixes among degrees from trace headers, all (traces,). Zeros and repeats are not fixes."""
    valid = (np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 180)
    # Other fields, read as float64, mostly come out as tiny numbers.
    valid &= (np.abs(latitudes) > 1e-6) | (np.abs(longitudes) > 1e-6)
    if not valid.any():
        return None
    traces, latitudes, longitudes = traces[valid], latitudes[valid], longitudes[valid]
    fresh = np.append(True, (np.diff(latitudes) != 0) | (np.diff(longitudes) != 0))
    return Track(traces[fresh], latitudes[fresh], longitudes[fresh])


def _position(sentence: pynmea2.NMEASentence) -> tuple[float, float] | None:
    """Latitude and longitude, or None without a fix. Raises ValueError for impossible ones."""
    if isinstance(sentence, pynmea2.GGA):
        has_fix = sentence.gps_qual in range(1, 10)
    else:
        has_fix = sentence.status == "A"
    if not (has_fix and sentence.lat and sentence.lon):
        return None
    latitude, longitude = sentence.latitude, sentence.longitude
    has_hemispheres = sentence.lat_dir in ("N", "S") and sentence.lon_dir in ("E", "W")
    if not has_hemispheres or abs(latitude) > 90 or abs(longitude) > 180:
        raise ValueError("not a place on Earth")
    return (latitude, longitude) if latitude or longitude else None


def _logged_track(path: Path, fixes: list[Fix], damaged: int, warnings: list[str]) -> Track | None:
    if damaged:
        warnings.append(f"Unreadable entries in {path.name} are left out: {damaged:,}.")
    if not fixes:
        warnings.append(f"{path.name} holds no valid GPS fix.")
        return None
    traces, latitudes, longitudes = map(np.array, zip(*fixes, strict=True))
    traces, first = np.unique(traces, return_index=True)
    return Track(traces, latitudes[first], longitudes[first])
