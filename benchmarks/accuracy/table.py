"""The accuracy table, from each run's figures."""

from collections import defaultdict

import numpy as np
from scipy.stats import sem, t

OURS = "gpr_net"
HEADINGS = "Data", "Model", "Runs", "mAP@0.5", "mAP@0.5:0.95", "YOLO-style", "Minutes on one core"


def with_interval(values, sign=""):
    """The mean and, from three runs on, its 95% t interval."""
    mean = f"{np.mean(values):{sign}.3f}"
    if len(values) < 3:
        return f"{mean} ({' and '.join(f'{value:{sign}.3f}' for value in values)})"
    low, high = t.interval(0.95, len(values) - 1, np.mean(values), sem(values))
    return f"{mean} ({low:{sign}.3f} to {high:{sign}.3f})"


def table(rows):
    """Markdown, from a dictionary for each run."""
    figures = defaultdict(lambda: defaultdict(list))
    for row in rows:
        for name, value in row.items():
            figures[row["case"], row["model"]][name].append(value)
    scores = [
        (
            case,
            model if model == OURS else f"Ultralytics {model}",
            str(len(own["part"])),
            with_interval(own["map50"]),
            with_interval(own["map50_95"]),
            f"{np.mean(own['yolo_map50']):.3f} / {np.mean(own['yolo_map50_95']):.3f}",
            f"{np.median(own['seconds']) / 60:.1f}",
        )
        for (case, model), own in figures.items()
    ]
    return _markdown(HEADINGS, scores) + "\n" + _markdown(("Figure", "Measured", "Target"), _targets(figures))


def _targets(figures):
    def map50(case, model=OURS):
        return np.array(figures[case, model]["map50"])

    best_peer = max((map50("cavities", peer) for peer in ("yolov8n", "yolo26n")), key=np.mean)
    crossed = map50("p-gpr-other-device") - map50("p-gpr-other-device", "yolov8n")
    for name, values, target, sign in (
        ("P-GPR, mAP@0.5", map50("p-gpr"), 0.96, ""),
        ("P-GPR, mAP@0.5:0.95", figures["p-gpr", OURS]["map50_95"], 0.55, ""),
        ("Cavities, mAP@0.5 over the better peer", map50("cavities") - best_peer, 0.05, "+"),
        (
            "A quarter of P-GPR against all of it, mAP@0.5",
            map50("p-gpr-quarter") - map50("p-gpr"),
            -0.03,
            "+",
        ),
        ("P-GPR's other device, mAP@0.5 over the peer", crossed, 0.1, "+"),
    ):
        verdict = "met" if np.mean(values) >= target else "short"
        yield name, with_interval(values, sign), f"{target:{sign}.2f}: {verdict}"


def _markdown(headings, rows):
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (headings, ["---"] * len(headings), *rows))
