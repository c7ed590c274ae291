"""The sentences below a table, which say how its figures were obtained."""

from collections.abc import Collection, Iterable

from gpr_lightning.evaluation.comparison import MIN_GROUPS, MIN_SEEDS
from gpr_lightning.inference.model_card import LEAST_USEFUL_MAP50
from gpr_lightning.reports.study import Study

SIMULATED_NOTE = "SIMULATED DATA: these figures say nothing about real surveys."

_COLUMN_REMARKS = (
    ({"precision", "recall", "f1"}, "Precision and recall use the threshold chosen on validation."),
    ({"gflops"}, "GFLOPs are for 640 × 640."),
    ({"size_mb"}, "Size is that of the float32 weights."),
)


def method_notes(study: Study, columns: Collection[str]) -> list[str]:
    rows = study.finished
    if not rows:
        return []
    metrics = [run.metrics for row in rows for run in row.runs]
    images = _either(sum(run.metrics["test"]["images"] for run in row.seeds[0]) for row in rows)
    notes = [
        f"Percent on {images} test images, after {_either(run['samples'] for run in metrics)} training "
        "samples. AP is COCO's unless marked YOLO-style.",
    ]
    if remarks := [remark for names, remark in _COLUMN_REMARKS if names & set(columns)]:
        notes.append(" ".join(remarks))
    if "fps" in columns and (speed := speed_note(study)):
        notes.append(speed)
    if folds := [len(row.seeds[0]) for row in rows if row.runs[0].fold is not None]:
        share = "that of one fold" if max(folds) == 1 else f"the mean over {_either(folds)} folds"
        notes.append(f"Cross-validation: a seed's score is {share}.")
    if seeds := [len(row.seeds) for row in rows if len(row.seeds) > 1]:
        notes.append(f"Mean ± standard deviation over {_either(seeds)} seeds.")
    notes += [f"{row.label}: {caveat}" for row in rows for caveat in row.runs[0].metrics.get("caveats", [])]
    if weak := [row.label for row in rows if max(row.by_seed("val_map50")) < LEAST_USEFUL_MAP50]:
        notes.append(
            f"Learnt little (validation mAP@0.5 under {LEAST_USEFUL_MAP50:.0%}), and may need a larger "
            f"budget or more labels: {'every row' if len(weak) == len(rows) > 1 else '; '.join(weak)}."
        )
    idle = [row.label for row in rows if any(r.metrics.get("mask_empty_or_full", 0) > 0.5 for r in row.runs)]
    if idle:
        notes.append(
            f"The OEM's mask was empty or full for most samples, so it did little in: {'; '.join(idle)}."
        )
    return notes


def speed_note(study: Study) -> str:
    timed = [run.metrics for row in study.finished for run in row.runs if "fps" in run.metrics]
    setups = sorted({"{} × {} pixels on {}".format(*run["fps_input"], run["fps_device"]) for run in timed})
    return (
        f"FPS counts whole scans of {' or '.join(setups)}, one at a time, from pixels to final boxes."
        + " The rows were not timed alike, so their speeds cannot be compared." * (len(setups) > 1)
    ) * bool(setups)


def comparison_notes(study: Study) -> list[str]:
    if len(study.finished) < 2:
        return []
    if not study.reference.seeds:
        return [f"No verdicts, because the reference row ({study.reference.label}) has no result."]
    notes = []
    if any(comparison.verdict for comparison in study.comparisons.values()):
        count = len(study.variants) - 1
        notes.append(
            f"Δ is the difference from {study.reference.label}, in points. Its interval covers the variation "
            f"over seeds and over {study.resampling.groups:,} groups of related test images"
            + f", and is widened for {count} comparisons (Bonferroni)" * (count > 1)
            + ". Not distinguishable does not mean equal."
        )
    if any(len(row.seeds) < MIN_SEEDS for row in study.comparable):
        notes.append("One seed gives no verdict: gaps of a few points may be chance. Use seed=0,1,2.")
    elif study.resampling.groups < MIN_GROUPS:
        notes.append(
            f"No verdicts, because they need {MIN_GROUPS} unrelated test images and there are "
            f"{study.resampling.groups}. With data.folds=5, every image is tested."
        )
    if apart := [row.label for row in study.finished if row not in study.comparable]:
        notes.append(f"Tested on other images or labels, and so not compared or drawn: {'; '.join(apart)}.")
    return notes


def _either(counts: Iterable[int]) -> str:
    return " or ".join(f"{count:,}" for count in sorted(set(counts)))
