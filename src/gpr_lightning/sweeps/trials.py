"""A search's trials. They are plain JSON, from which Optuna's study is rebuilt for each proposal."""

from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState, create_trial

from gpr_lightning.files import read_json, write_json
from gpr_lightning.settings.search import Interval, SearchSettings, Space
from gpr_lightning.training.job import FORMAT_VERSION, JobFolder

PROPOSAL_FILE = "proposal.json"


class Trial(NamedTuple):
    """Its score is the mean over `seeds` of the validation `metric`."""

    path: Path
    seeds: list[int]
    metric: str

    @property
    def folders(self) -> list[JobFolder]:
        return [JobFolder(self.path / f"seed{seed}") for seed in self.seeds]

    def is_proposed(self) -> bool:
        return (self.path / PROPOSAL_FILE).exists()

    def values(self) -> dict[str, Any]:
        return read_json(self.path / PROPOSAL_FILE)["values"]

    def overrides(self) -> list[str]:
        return [f"{key}={value}" for key, value in self.values().items()]

    def score(self) -> float | None:
        if any(folder.status() != "done" for folder in self.folders):
            return None
        return fmean(read_json(folder.metrics)["val"][self.metric] for folder in self.folders)


def propose(earlier: list[Trial], batch: list[Trial], settings: SearchSettings, space: Space) -> None:
    """Give values to those of `batch` that have none, in the light of the `earlier` trials' scores."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    distributions = {key: _distribution(values) for key, values in space.items()}
    study = optuna.create_study(direction="maximize")
    for number, trial in enumerate(earlier + batch):
        if not trial.is_proposed():
            # A seed for each trial, so that an interrupted search proposes what an unbroken one does.
            study.sampler = optuna.samplers.TPESampler(
                seed=(settings.seed * 1000 + number) % 2**32, n_startup_trials=settings.random_trials
            )
            values = study.ask(distributions).params
            rounded = {key: _rounded(value, space[key]) for key, value in values.items()}
            study.tell(len(study.trials) - 1, state=TrialState.FAIL)  # it is added again below, as stored
            write_json(trial.path / PROPOSAL_FILE, {"format_version": FORMAT_VERSION, "values": rounded})
        # Settings that diverged count as the worst score, so that they are not proposed again.
        score = (trial.score() or 0.0) if number < len(earlier) else None
        state = TrialState.RUNNING if score is None else TrialState.COMPLETE
        study.add_trial(
            create_trial(state=state, value=score, params=trial.values(), distributions=distributions)
        )


def _distribution(values: Interval | list[str]) -> BaseDistribution:
    if not isinstance(values, Interval):
        return CategoricalDistribution(values)
    if values.whole:
        return IntDistribution(int(values.low), int(values.high), log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)


def _rounded(value: Any, values: Interval | list[str]) -> Any:
    """To three digits, so that the printed settings are short and exactly the ones that ran."""
    if not isinstance(values, Interval) or values.whole:
        return value
    return min(max(float(f"{value:.3g}"), values.low), values.high)
