"""One Weights & Biases run per sweep, with its table, comparisons and curves as native tables and charts."""

import hashlib
import os
import sys
from statistics import fmean
from typing import Any

from gpr_lightning.evaluation.weighted_ap import RECALL_STEPS
from gpr_lightning.files import write_text
from gpr_lightning.reports.curves import TOTAL_LOSS, precision_by_recall, training_curve
from gpr_lightning.reports.results import results_csv
from gpr_lightning.reports.study import Study
from gpr_lightning.reports.table import comparison_rows, make_table
from gpr_lightning.settings.run import WandbSettings
from gpr_lightning.training.wandb_session import start_run

SENT_FILE = "wandb-summary.txt"


def log_summary(study: Study, settings: WandbSettings) -> None:
    """Does nothing if these very results were logged before, and never raises."""
    if settings.mode == "disabled" or not study.finished:
        return
    try:
        state = repr((settings, study.settings, results_csv(study.results)))
        digest, sent = hashlib.sha256(state.encode()).hexdigest(), study.folder / SENT_FILE
        if sent.exists() and sent.read_text() == digest:
            return
        folder = study.folder.resolve()
        # Tables wait there for `wandb sync`. W&B's own choice is in the home folder.
        os.environ.setdefault("WANDB_DATA_DIR", str(folder / "wandb"))
        names = {"name": f"{study.settings.name}-summary", "group": folder.name, "job_type": "summary"}
        config = study.settings.model_dump(mode="json")
        with start_run(settings, folder, simulated=study.simulated, config=config, **names) as run:
            run.log(_tables_and_charts(study))
        write_text(sent, digest)
    except Exception as error:
        print(
            f"warning: the sweep's W&B summary failed, and nothing else is affected: {error}", file=sys.stderr
        )


def _tables_and_charts(study: Study) -> dict[str, Any]:
    import wandb

    def native(rows: list[dict[str, Any]]) -> wandb.Table:
        columns = list(dict.fromkeys(name for row in rows for name in row))
        return wandb.Table(columns=list(columns), data=[[row.get(name) for name in columns] for row in rows])

    table, metric = make_table(study), study.settings.compare
    mark = " (simulated data)" * study.simulated
    means = [
        {"model": row.label} | {name: fmean(row.by_seed(name) or [0]) for name in (metric, "fps")}
        for row in study.finished
    ]
    logged: dict[str, Any] = {
        "table": native([dict(zip(table.headings, row, strict=True)) for row in table.rows]),
        "notes": native([{"note": note} for note in table.notes]),
        "results": native(
            [
                {"variant": job.variant, "seed": job.seed, "fold": job.fold, "status": job.status}
                | job.values()
                for job in study.results
            ]
        ),
        "scores": wandb.plot.bar(native(means), "model", metric, title=f"Test {metric}{mark}"),
        "speed": wandb.plot.scatter(native(means), "fps", metric, title=f"Accuracy against speed{mark}"),
    }
    if comparisons := comparison_rows(study):
        logged["comparisons"] = native(comparisons)
        title = f"{metric} minus that of {study.reference.label}{mark}"
        logged["differences"] = wandb.plot.bar(native(comparisons), "variant", "difference", title=title)

    by_recall = [(RECALL_STEPS.tolist(), precision_by_recall(row).tolist()) for row in study.drawn]
    curves = {("recall", "precision"): by_recall}
    for name in (TOTAL_LOSS, "val/map50", "val/map50_95"):
        curves["samples", name.replace("/", "_")] = [training_curve(row, name) for row in study.drawn]
    for (x, y), lines in curves.items():
        points = [
            {x: across, y: up, "model": row.label}
            for row, line in zip(study.drawn, lines, strict=True)
            for across, up in zip(*line, strict=True)
        ]
        logged[y] = wandb.plot.line(native(points), x, y, stroke="model", title=f"{y} against {x}{mark}")
    return logged
