"""An experiment: the rows to train, and the columns to show for them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gpr_lightning.errors import UserError
from gpr_lightning.settings.base import Settings

Column = Literal[
    "class_ap50", "map50", "map50_95", "yolo_map50", "yolo_map50_95",
    "precision", "recall", "f1", "parameters", "gflops", "size_mb", "fps",
]  # fmt: skip
# Safe as a folder name and as a spreadsheet cell.
Slug = Annotated[str, Field(pattern=r"^\w[\w+-]*$", max_length=100)]


class Row(Settings):
    label: str
    overrides: tuple[str, ...] = ()


class TableSettings(Settings):
    """Every row is compared with the `reference` row, by default the first, on the metric `compare`.

    `notes` go below the table.
    """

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
        "fps",
    )
    rows: dict[Slug, Row] = Field(default_factory=dict)
    reference: Slug | None = None
    compare: Literal["map50", "map50_95"] = "map50"
    notes: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _refers_to_a_row(self) -> Self:
        if self.rows and self.reference not in (None, *self.rows):
            raise ValueError(f"the reference {self.reference!r} is none of the rows: {', '.join(self.rows)}")
        return self

    def reference_among(self, variants: list[str]) -> str:
        """A list on the command line splits a row into `name-value` rows, of which the first then serves."""
        if self.reference is None or self.reference in variants:
            return self.reference or variants[0]
        if split := [name for name in variants if name.startswith(f"{self.reference}-")]:
            return split[0]
        raise UserError(f"table.reference={self.reference} is none of the rows: {', '.join(variants)}.")
