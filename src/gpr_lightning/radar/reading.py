"""Open a raw survey of any format."""

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from gpr_lightning.errors import UserError
from gpr_lightning.radar.formats import dt1, gprmax, gssi, ids, impulseradar, mala, segy
from gpr_lightning.radar.survey import Stations, Survey
from gpr_lightning.settings.survey import SurveyOptions

LONG_GAP_M = 100

_READERS = {
    suffix: reader.read
    for reader in (mala, gssi, dt1, impulseradar, ids, segy, gprmax)
    for suffix in reader.SUFFIXES
}
SURVEY_SUFFIXES = tuple(_READERS)


def read_survey(
    path: str | os.PathLike[str],
    *,
    channel: int = 0,
    trace_spacing_m: float | None = None,
    sample_interval_ns: float | None = None,
    antenna_mhz: float | None = None,
) -> Survey:
    """Open one `channel` (from 0) of a raw file, with its sidecars. No samples are loaded.

    The other arguments supply or replace the file's own values. A bad file raises `UserError`.
    """
    path = Path(path)
    given = {
        "trace spacing": trace_spacing_m,
        "sample interval": sample_interval_ns,
        "antenna frequency": antenna_mhz,
    }
    for name, value in given.items():
        if value is not None and not 0 < value < math.inf:
            raise UserError(f"The {name} must be above 0, not {value}.")

    survey = _open(path, channel)
    if trace_spacing_m:
        start_m = survey.stations.metres[0] if survey.stations else 0.0
        stations = Stations.evenly(survey.traces, trace_spacing_m, start_m)
        survey = replace(survey, trace_spacing_m=trace_spacing_m, stations=stations)
    return replace(
        _apply_track(survey),
        sample_interval_ns=sample_interval_ns or survey.sample_interval_ns,
        antenna_mhz=antenna_mhz or survey.antenna_mhz,
    )


def open_survey(path: Path, options: SurveyOptions) -> Survey:
    return read_survey(
        path,
        channel=options.channel,
        trace_spacing_m=options.trace_spacing_m,
        sample_interval_ns=options.sample_interval_ns,
        antenna_mhz=options.antenna_mhz,
    )


def find_surveys(paths: Iterable[Path]) -> list[Path]:
    """`paths`, each once, with every folder replaced by the raw files below it that are not hidden."""
    found: dict[Path, Path] = {}
    for path in paths:
        for file in sorted(filter(_is_survey, path.rglob("*"))) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _is_survey(path: Path) -> bool:
    return path.suffix.lower() in _READERS and not path.name.startswith(".") and path.is_file()


def _open(path: Path, channel: int) -> Survey:
    try:
        if not path.is_file():
            raise UserError(
                f"{path} {'is not a file' if path.exists() else 'does not exist'}. Check the path."
            )
        if path.suffix.lower() not in _READERS:
            raise UserError(f"{path} is not a radar data file. Give one of: {', '.join(SURVEY_SUFFIXES)}.")
        return _READERS[path.suffix.lower()](path, channel)
    except OSError as error:
        raise UserError(f"{error.filename or path} cannot be read ({error.strerror}).") from None


def _apply_track(survey: Survey) -> Survey:
    """Take the chainage from GPS if nothing else gives it, and warn where the track is a guess."""
    track = survey.track
    if track is None or len(track) < 2:
        return survey
    if (gaps := track.gaps_m()).max() > LONG_GAP_M:
        first, last = track.traces[gaps.argmax() :][:2] + 1
        warning = (
            f"The GPS track jumps {gaps.max():,.0f} m between traces {first:,} and {last:,}. "
            "Positions between fixes lie on a straight line."
        )
        survey = replace(survey, warnings=(*survey.warnings, warning))
    if (
        survey.stations is None
        and gaps.any()
        and track.traces[0] < survey.traces - 1
        and track.traces[-1] > 0
    ):
        survey = replace(survey, stations=Stations(track.traces, track.distances_m()))
    return survey
