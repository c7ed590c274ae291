"""CPU time to read and preprocess a MALA file, against ImpDAR: preprocessing_speed.py SURVEY.rd3 [PYTHON]

PYTHON is the interpreter of a separate environment that holds ImpDAR, which is under the GPL. Both programs
set time zero, band-pass, remove the background and apply a linear gain, at the file's own resolution.
"""

import resource
import subprocess
import sys
import time
import timeit
from pathlib import Path

from gpr_lightning import read_survey
from gpr_lightning.radar.defaults import default_imaging
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.imaging import Preprocessing, changed
from gpr_lightning.settings.survey import SurveyOptions

SAME_STEPS = Preprocessing(dewow=False, band=(0.3, 2.25), gain="linear")
CHUNK_COLUMNS = 4096
IMPDAR = """
import contextlib, io, sys, time, timeit
from impdar.lib.load import load

path, surface, low, high, repeats = sys.argv[1], *map(int, sys.argv[2:])

def run():
    with contextlib.redirect_stdout(io.StringIO()):
        (data,) = load("ramac", [path])
        data.data = data.data.astype(float)  # it would keep the file's integers, which its gain refuses
        data.crop(surface)
        data.vertical_band_pass(low, high)
        data.horizontalfilt(0, data.tnum)
        data.trig = 0
        data.rangegain(0.1)

print(min(timeit.repeat(run, timer=time.process_time, number=1, repeat=repeats)))
"""


def preprocess(path, imaging):
    image = SurveyImage(read_survey(path), imaging)
    for start in range(0, image.width, CHUNK_COLUMNS):
        image.columns(start, start + CHUNK_COLUMNS)
    return image


def main(path, python=None):
    survey = read_survey(path)
    repeats = 20 if survey.traces < 10_000 else 3 if survey.traces < 200_000 else 1

    def report(name, seconds):
        print(f"{name:<22}{1000 * seconds:9.1f} ms{survey.traces / seconds:11,.0f} traces/s")

    preset = default_imaging(survey, SurveyOptions())
    native = default_imaging(survey, SurveyOptions(), None, survey.trace_spacing_m, survey.sample_interval_ns)
    same = changed(native, preprocessing=SAME_STEPS)
    for name, imaging in {"The whole preset": preset, "ImpDAR's steps": same}.items():
        timer = timeit.Timer(lambda imaging=imaging: preprocess(path, imaging), timer=time.process_time)
        report(name, min(timer.repeat(repeats, 1)))
    print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")
    if python:
        surface = SurveyImage(survey, same).calibration.surface_ns / survey.sample_interval_ns
        numbers = (surface, *(corner * same.antenna_mhz for corner in SAME_STEPS.band), repeats)
        command = [python, "-W", "ignore", "-c", IMPDAR, path, *(str(round(number)) for number in numbers)]
        report("ImpDAR", float(subprocess.check_output(command)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
