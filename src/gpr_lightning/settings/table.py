"""An experiment: the rows to train, and the columns to show for them."""

from typing import Annotated, Literal

from pydantic import Field

from gpr_lightning.settings.base import Settings

Column = Literal[
    "class_ap50", "map50", "map50_95", "yolo_map50", "yolo_map50_95",
    "precision", "recall", "f1", "parameters", "gflops",
]  # fmt: skip
# Safe as a folder name and as a spreadsheet cell.
Slug = Annotated[str, Field(pattern=r"^\w[\w+-]*$", max_length=100)]


class Row(Settings):
    label: str
    overrides: tuple[str, ...] = ()


class TableSettings(Settings):
    name: Slug = "sweep"
    title: str = "Results"
    columns: tuple[Column, ...] = (
        "precision",
        "recall",
        "map50",
        "map50_95",
        "yolo_map50",
        "parameters",
        "gflops",
    )
    rows: dict[Slug, Row] = Field(default_factory=dict)
