import csv
import json
import math
import shlex
import statistics

import pytest

from gpr_lightning.cli.expansion import expand
from gpr_lightning.cli.train import train
from gpr_lightning.errors import UserError
from gpr_lightning.files import write_json, write_text
from gpr_lightning.settings.search import Interval, SearchSettings
from gpr_lightning.sweeps import batch
from gpr_lightning.sweeps.trials import Trial, propose

BEST_RATE = 0.002


@pytest.fixture
def trained(monkeypatch):
    """Training is replaced by a score that peaks at one learning rate. The list gets each job's rate."""
    rates = []

    def score(work, server):
        rates.append(rate := work.folder.read_settings().recipe.learning_rate)
        if rate > 0.007:
            write_text(work.folder.error, "diverged\n")
        else:
            write_json(work.folder.metrics, {"val": {"map50_95": 1 / (1 + math.log(rate / BEST_RATE) ** 2)}})

    monkeypatch.setattr(batch, "run_in_process", score)
    return rates


@pytest.fixture
def line(simulated_data):
    fixed = ["recipe.weight_decay=0.1", "recipe.stretch_across=0", "recipe.contrast=0"]
    return ["+experiment=search", "model=yolov8n", f"data.root={simulated_data}", *fixed]


def test_proposals_close_in_on_the_best(tmp_path):
    settings = SearchSettings(trials=40, parallel=1, random_trials=6, metric="f1", seed=0, space=())
    trials, misses = [Trial(tmp_path / str(number), [0], "f1") for number in range(40)], []
    for number, trial in enumerate(trials):
        propose(trials[:number], [trial], settings, {"x": Interval(0, 1, log=False, whole=False)})
        misses.append(abs(trial.values()["x"] - 0.8))
        write_json(trial.folders[0].metrics, {"val": {"f1": 1 - misses[-1]}})
    assert statistics.median(misses[20:]) < 0.15  # 0.3 by chance


def test_a_search_prints_the_command_for_its_best_trial(trained, line, tmp_path, capsys):
    train([*line, "search.trials=5", f"out={tmp_path}"])
    misses = [abs(math.log(rate / BEST_RATE)) for rate in trained]
    request = expand(shlex.split(capsys.readouterr().out.splitlines()[-1])[1:])
    recipe = request.jobs[0].settings.recipe
    assert (recipe.learning_rate, recipe.weight_decay) == (trained[misses.index(min(misses))], 0.1)
    assert request.search is request.out is None
    rows = csv.DictReader((tmp_path / "trials.csv").read_text().splitlines())
    assert [float(row["recipe.learning_rate"]) for row in rows] == trained


def test_a_search_goes_on_as_if_it_had_never_stopped(trained, line, tmp_path):
    line += ["search.random_trials=2", "search.parallel=2", "recipe.learning_rate=interval(0.001,0.006)"]
    train([*line, "search.trials=4", f"out={tmp_path / 'unbroken'}"])
    for trials in (3, 4):
        train([*line, f"search.trials={trials}", f"out={tmp_path / 'broken'}"])
    assert trained[:4] == trained[4:]
    assert len(set(trained)) == 4
    with pytest.raises(UserError, match=r"differs in: search\.metric"):
        train([*line, "search.metric=f1", f"out={tmp_path / 'broken'}"])


def test_a_search_stops_when_every_trial_fails(trained, line, tmp_path):
    with pytest.raises(UserError, match="diverged"):
        train([*line, "recipe.learning_rate=interval(0.1,1)", f"out={tmp_path}"])
    assert len(trained) == 3


def test_a_real_trial_is_not_given_the_test_images(line, tmp_path):
    tiny = ["budget=smoke", "budget.samples=4", "recipe.batch_size=2", "recipe.crop=[128,64]"]
    train([*line, *tiny, "search.trials=1", "wandb.mode=disabled", f"out={tmp_path}"])
    split, metrics = (
        json.loads((tmp_path / "trial0/seed0" / name).read_bytes()) for name in ("split.json", "metrics.json")
    )
    assert {name: len(scans) for name, scans in split["splits"].items()} == {"train": 14, "val": 3, "test": 0}
    assert (metrics["val"]["images"], "test" in metrics) == (3, False)
