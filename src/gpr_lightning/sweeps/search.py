"""A search for the settings with the best validation score. Its jobs are never given the test images."""

import csv
import io
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path

from gpr_lightning.files import write_text
from gpr_lightning.sweeps.batch import make_ready, require_done, run_batch
from gpr_lightning.sweeps.datasets import Datasets
from gpr_lightning.sweeps.forking import ForkServer
from gpr_lightning.sweeps.identity import default_folder, job_identity
from gpr_lightning.sweeps.process import Work
from gpr_lightning.sweeps.request import Request, Search
from gpr_lightning.sweeps.trials import Trial, propose


def run_search(request: Request, search: Search, server: ForkServer | None) -> None:
    settings, base, datasets = search.settings, request.jobs[0].settings, Datasets()
    seeds = [job.settings.seed for job in request.jobs]
    # Without the number of trials, so that asking for more adds to the same search.
    identity = job_identity(base, datasets.identity(base.data)) | {
        "seed": seeds,
        "search": settings.model_dump(include={"metric", "seed", "random_trials"}),
        "space": {key: list(values) for key, values in search.space.items()},
    }
    out = request.out or default_folder("search", base, identity)
    trials = [Trial(out / f"trial{number}", seeds, settings.metric) for number in range(settings.trials)]
    print(f"Working in {out}", flush=True)

    def prepare(start: int, stop: int) -> list[Work]:
        unscored = [trial for trial in trials[start:stop] if trial.score() is None]
        if unscored:
            propose(trials[:start], trials[start:stop], settings, search.space)
        work = []
        for trial in unscored:
            for job, folder in zip(search.jobs_for(trial.overrides()), trial.folders, strict=True):
                if folder.status() == "done":
                    continue
                whole = datasets.get(base.data, out)
                dataset = replace(whole, splits=whole.splits | {"test": []})
                make_ready(folder, job.settings, dataset, datasets.identity(base.data))
                heading = f"{trial.path.name}, seed {job.settings.seed}: {' '.join(trial.overrides())}"
                work.append(Work(folder, trial.path.name, out.resolve().name, heading))
        return work

    for start in range(0, len(trials), settings.parallel):
        stop = start + settings.parallel
        if not run_batch(out, identity, request.launcher, partial(prepare, start, stop), None, server):
            print("Run the same command again when these trials have ended, to go on with the next.")
            return
        _write_trials(out, trials[:stop], search)
        folders = [folder for trial in trials[:stop] for folder in trial.folders]
        stopped = any(folder.status() not in ("done", "failed") for folder in folders)
        # A few settings may diverge, but if all fail, the cause lies elsewhere.
        hopeless = stop >= min(len(trials), 3) and all(trial.score() is None for trial in trials[:stop])
        if stopped or hopeless:
            require_done(folders)
    _print_best(out, trials, search, simulated=datasets.get(base.data, out).simulated)


def _write_trials(out: Path, trials: list[Trial], search: Search) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["trial", f"val_{search.settings.metric}", *search.space])
    writer.writerows(
        [trial.path.name, trial.score(), *map(trial.values().get, search.space)] for trial in trials
    )
    write_text(out / "trials.csv", text.getvalue())


def _print_best(out: Path, trials: list[Trial], search: Search, *, simulated: bool) -> None:
    scored = [(score, trial) for trial in trials if (score := trial.score()) is not None]
    score, best = max(scored, key=lambda pair: pair[0])
    kept = [
        item
        for item in search.arguments
        if not item.lstrip("+").startswith(("experiment=", "search.", "out="))
    ]
    failed = (
        f" {len(trials) - len(scored)} failed; see error.txt in their folders."
        if len(scored) < len(trials)
        else ""
    )
    print(
        f"\nThe best of {len(trials)} trials is {best.path.name}, with validation {best.metric} {score:.3f}"
        f"{' on SIMULATED data' if simulated else ''}.{failed} All are in {out / 'trials.csv'}.\n"
        "The best of many validation scores is optimistic. To train with its settings and test once:\n\n"
        f"  {shlex.join(['gpr-lightning', *kept, *best.overrides()])}"
    )
