"""What we are timed on, in a process of its own like the peers: ours.py TASK ARGUMENTS_AS_JSON"""

import contextlib
import tempfile
from pathlib import Path

from timing import StepClock, answer, seconds

from gpr_lightning import Detector, read_survey
from gpr_lightning.radar.defaults import default_imaging
from gpr_lightning.radar.survey_image import SurveyImage
from gpr_lightning.settings.imaging import Preprocessing, changed
from gpr_lightning.settings.survey import SurveyOptions

IMPDARS_STEPS = Preprocessing(dewow=False, band=(0.3, 2.25), gain="linear")
CHUNK_COLUMNS = 4096


def training_rates(runs):
    """Images a second for each run, which is a command's settings and the `steps` to time."""
    from gpr_lightning.cli.expansion import expand
    from gpr_lightning.sweeps.batch import make_ready
    from gpr_lightning.sweeps.datasets import Datasets
    from gpr_lightning.training.fit import fit
    from gpr_lightning.training.job import JobFolder
    from gpr_lightning.training.module import DetectorModule

    rates, datasets = {}, Datasets()
    for name, run in runs.items():
        settings, clock = (
            expand([*run["settings"], "budget.validations=1"]).jobs[0].settings,
            StepClock(run["steps"]),
        )
        DetectorModule.on_train_batch_end = clock.tick
        with tempfile.TemporaryDirectory() as out, contextlib.suppress(StepClock.Done):
            folder = JobFolder(Path(out))
            make_ready(folder, settings, datasets.get(settings.data, folder.path), None)
            fit(folder, name, None)
        rates[name] = settings.recipe.batch_size * clock.steps_per_second()
    return rates


def prediction_rates(models, folder, singles, device, images=None):
    """Images a second for each model file."""
    files, rates = sorted(Path(folder).iterdir())[:images], {}
    for name, path in models.items():
        detector = Detector.load(path, device)
        detector.predict(files[0])
        list(detector.predict_images(files[:4]))  # a graph may load in another form for batches
        rates[f"folder {name}"] = len(files) / seconds(list, detector.predict_images(files))
        if singles:
            rates[f"single {name}"] = singles / sum(
                seconds(detector.predict, file) for file in files[:singles]
            )
    return rates


def untrained_models(runs):
    """Write a model file for each path's settings, without the validation that a training would add."""
    from gpr_lightning.cli.expansion import expand
    from gpr_lightning.inference.detector import save_model
    from gpr_lightning.inference.model_card import ModelCard
    from gpr_lightning.sweeps.datasets import Datasets
    from gpr_lightning.training.fit import make_plan

    datasets = Datasets()
    for path, arguments in runs.items():
        settings = expand(arguments).jobs[0].settings
        dataset = datasets.get(settings.data, Path(path).parent)
        plan = make_plan(settings, dataset)
        facts = {"class_names": dataset.class_names, "threshold": 0.25, "trained_on": "simulated"}
        save_model(
            Path(path), plan.fresh_network(), ModelCard(network=plan.spec, framing=plan.framing, **facts)
        )


def statistics_seconds(folder):
    """From a sweep's files to its intervals and verdicts."""
    from gpr_lightning import read_study

    return seconds(lambda: read_study(folder).comparisons)


def survey_call_seconds(model, path):
    return seconds(lambda: Detector.load(model).predict(path))


def preprocessing_seconds(path, repeats):
    """Also what ImpDAR must be told to do the same, as it measures nothing itself."""
    survey = read_survey(path)
    native = default_imaging(survey, SurveyOptions(), None, survey.trace_spacing_m, survey.sample_interval_ns)
    imaging = changed(native, preprocessing=IMPDARS_STEPS)

    def run():
        image = SurveyImage(read_survey(path), imaging)
        for start in range(0, image.width, CHUNK_COLUMNS):
            image.columns(start, start + CHUNK_COLUMNS)

    surface = SurveyImage(survey, imaging).calibration.surface_ns / survey.sample_interval_ns
    low, high = (round(corner * imaging.antenna_mhz) for corner in IMPDARS_STEPS.band)
    return min(seconds(run) for _ in range(repeats)), {
        "surface": round(surface),
        "low_mhz": low,
        "high_mhz": high,
    }


if __name__ == "__main__":
    answer(globals())
