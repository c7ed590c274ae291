"""A job's folder as a result, and the report of a single run."""

from pathlib import Path

from gpr_lightning.errors import UserError
from gpr_lightning.files import read_json
from gpr_lightning.reports.page import sparing_the_training, write_page
from gpr_lightning.reports.results import Result, reading
from gpr_lightning.reports.study import Study
from gpr_lightning.settings.model import model_name
from gpr_lightning.settings.table import TableSettings
from gpr_lightning.training.job import FORMAT_VERSION, JobFolder


def read_result(folder: JobFolder, variant: str, label: str, seed: int, fold: int | None) -> Result:
    result = Result(variant, label, seed, fold, folder.status(), {}, folder)
    if result.status == "done":
        with reading(folder.metrics) as path:
            result.metrics = read_json(path)
            if result.metrics["format_version"] > FORMAT_VERSION:
                raise UserError(f"{path} was written by a newer gpr-lightning. Upgrade to read it.")
            if "test" not in result.metrics:
                raise UserError(f"{folder.path} is a trial of a search, so it has no test scores to report.")
            result.values()  # so that a missing key is reported with its file
    return result


def read_run(folder: JobFolder, data_root: Path | None = None) -> Study:
    """A finished job as a study with one row."""
    with reading(folder.config):
        settings = folder.read_settings()
    name, fold = model_name(settings.model), settings.data.fold
    table = TableSettings(
        title=f"{name}, seed {settings.seed}" + ("" if fold is None else f", fold {fold}"),
        columns=(
            "class_ap50", "map50", "map50_95", "yolo_map50", "precision", "recall", "f1",
            "parameters", "gflops", "size_mb", "fps",
        ),
    )  # fmt: skip
    return Study(folder.path, table, [read_result(folder, name, name, settings.seed, None)], data_root)


def write_run_report(folder: JobFolder) -> None:
    """Never raises."""
    with sparing_the_training(folder.path):
        write_page(read_run(folder))
