"""One job's outcome, and the CSV file that lists a sweep's."""

import csv
import io
from typing import Any, NamedTuple

TEST_METRICS = ("map50", "map50_95", "precision", "recall", "f1", "yolo_map50", "yolo_map50_95")


class Result(NamedTuple):
    variant: str
    label: str
    seed: int
    status: str
    metrics: dict[str, Any] | None  # the job's metrics.json, once it is done

    def figures(self) -> dict[str, Any]:
        """Flat values under their column names. Scores are those of the test split."""
        if self.metrics is None:
            return {}
        test = self.metrics["test"]
        return (
            {name: self.metrics[name] for name in ("parameters", "gflops")}
            | {name: test[name] for name in TEST_METRICS}
            | {f"ap50_{name}": value for name, value in test["class_ap50"].items()}
            | {"val_map50": self.metrics["val"]["map50"]}
            | {name: self.metrics[name] for name in ("samples", "train_seconds", "simulated")}
        )


def results_csv(results: list[Result]) -> str:
    """No cell starts with a user's text, so a spreadsheet finds no formula in it."""
    rows = [{"variant": r.variant, "seed": r.seed, "status": r.status} | r.figures() for r in results]
    always = ["variant", "seed", "status", "parameters", "gflops", *TEST_METRICS]
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(dict.fromkeys([*always, *(name for row in rows for name in row)])), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
