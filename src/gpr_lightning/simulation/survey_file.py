"""Write a simulated road as the files of a MALA instrument, with its true defects."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from gpr_lightning.errors import UserError
from gpr_lightning.files import replacing, write_text
from gpr_lightning.radar.formats.mala import SIMULATED_COMMENT
from gpr_lightning.radar.track import metres_per_degree
from gpr_lightning.settings.data import Scene
from gpr_lightning.simulation.acquisition import Acquisition
from gpr_lightning.simulation.road import PIECE_TRACES, record_road
from gpr_lightning.simulation.scan import Defect
from gpr_lightning.simulation.scenes import SCENES

SURVEY_NAME, TRUTH_NAME = "survey.rd3", "true_defects.csv"
LENGTH_KM = (0.02, 200)
# The emitted pulse's height, and the constant that an instrument adds.
PULSE_COUNTS, OFFSET_COUNTS = 20_000, 1500
# The track starts in a desert, so that nobody takes it for a real road.
START_DEGREES = (24.0, 26.0)
START_TIME = datetime(2020, 1, 1, 12)
SPEED_M_PER_S = 22.0
FIX_TRACES = 250
HEADER_KEYS = (
    "SAMPLES,FREQUENCY,FREQUENCY STEPS,SIGNAL POSITION,RAW SIGNAL POSITION,DISTANCE FLAG,TIME FLAG,"
    "PROGRAM FLAG,EXTERNAL FLAG,TIME INTERVAL,DISTANCE INTERVAL,OPERATOR,CUSTOMER,SITE,ANTENNAS,"
    "ANTENNA ORIENTATION,ANTENNA SEPARATION,COMMENT,TIMEWINDOW,STACKS,STACK EXPONENT,STACKING TIME,"
    "LAST TRACE,STOP POSITION,SYSTEM CALIBRATION,START POSITION"
)


def write_survey(
    out: Path, scene: Scene, km: float, seed: int = 0, progress: Callable[[range], Iterable[int]] = iter
) -> int:
    """Returns the number of defects. A longer survey from the same seed continues a shorter one."""
    if not LENGTH_KM[0] <= km <= LENGTH_KM[1]:
        raise UserError(f"A survey can be {LENGTH_KM[0]} to {LENGTH_KM[1]} km long, not {km:g}.")
    radar, path = SCENES[scene].radar, out / SURVEY_NAME
    traces = round(1000 * km / radar.spacing_m)
    defects: list[Defect] = []
    # The samples get their name last, so a survey that exists is complete.
    with replacing(path) as stream:
        pieces = record_road(scene, seed)
        for first in progress(range(0, traces, PIECE_TRACES)):
            raw, found = next(pieces)
            counts = np.rint(raw[:, : traces - first].T * PULSE_COUNTS + OFFSET_COUNTS)
            stream.write(counts.clip(-(2**15), 2**15 - 1).astype("<i2", order="C").data)
            defects += [defect for defect in found if defect.span_m[0] < traces * radar.spacing_m]
        write_text(path.with_suffix(".rad"), _header(radar, traces))
        write_text(path.with_suffix(".cor"), _fixes(radar, traces))
        write_text(out / TRUTH_NAME, _truth(defects, SCENES[scene].classes, traces * radar.spacing_m))
    return len(defects)


def _header(radar: Acquisition, traces: int) -> str:
    """The lines are in an instrument's order, since some programs read them by number."""
    fields = dict.fromkeys(HEADER_KEYS.split(","), "0") | {
        "SAMPLES": radar.record_samples,
        "FREQUENCY": f"{1000 / radar.interval_ns:.6f}",
        "DISTANCE FLAG": 1,
        "DISTANCE INTERVAL": f"{radar.spacing_m:.12f}",
        "ANTENNAS": f"{radar.imaging.antenna_mhz:g} MHz {radar.imaging.coupling}-coupled",
        "COMMENT": SIMULATED_COMMENT,
        "TIMEWINDOW": f"{radar.record_samples * radar.interval_ns:.6f}",
        "STACKS": 1,
        "LAST TRACE": traces,
        "STOP POSITION": f"{traces * radar.spacing_m:.6f}",
    }
    return "".join(f"{key}:{value}\r\n" for key, value in fields.items())


def _fixes(radar: Acquisition, traces: int) -> str:
    """A road that winds to the north-east."""
    numbers = np.unique([*range(0, traces, FIX_TRACES), traces - 1])
    metres = numbers * radar.spacing_m
    bearings = 0.9 + 0.5 * np.sin(metres / 310) + 0.3 * np.sin(metres / 1900)
    latitude, longitude = START_DEGREES
    lines = []
    for number, step_m, bearing in zip(numbers, np.diff(metres, prepend=0), bearings, strict=True):
        north_m, east_m = metres_per_degree(latitude)
        latitude += step_m * np.cos(bearing) / north_m
        longitude += step_m * np.sin(bearing) / east_m
        time = START_TIME + timedelta(seconds=number * radar.spacing_m / SPEED_M_PER_S)
        position = f"{latitude:.9f}\tN\t{longitude:.9f}\tE\t500.00\tM\t1"
        lines.append(f"{number + 1}\t{time:%Y-%m-%d\t%H:%M:%S}\t{position}\r\n")
    return "".join(lines)


def _truth(defects: list[Defect], classes: tuple[str, ...], length_m: float) -> str:
    return "class,start_m,end_m,time_ns,depth_m,severity\n" + "".join(
        f"{classes[label]},{start_m:.3f},{min(end_m, length_m):.3f},"
        f"{time_ns:.2f},{depth_m:.3f},{severity:.2f}\n"
        for label, (start_m, end_m), _, time_ns, depth_m, severity in defects
    )
