"""Writes a study's files: its tables, its figures and the page that holds them all."""

import base64
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader

from gpr_lightning.errors import UserError
from gpr_lightning.files import replacing, write_text
from gpr_lightning.reports.formats import as_latex, as_markdown
from gpr_lightning.reports.results import as_csv, results_csv
from gpr_lightning.reports.study import Study
from gpr_lightning.reports.table import Table, comparison_rows, make_table

PAGE_FILE = "report.html"
FIGURES_FOLDER = "figures"


class Section(NamedTuple):
    name: str
    title: str
    text: str  # the caption, or why there is no figure
    png: str = ""  # in base 64


def write_tables(study: Study) -> Table:
    write_text(study.folder / "results.csv", results_csv(study.results))
    table = make_table(study)
    write_text(study.folder / "table.md", as_markdown(table))
    write_text(study.folder / "table.tex", as_latex(table))
    comparisons = []
    with suppress(UserError):  # the table's notes say why
        comparisons = comparison_rows(study)
    if comparisons:
        write_text(study.folder / "comparisons.csv", as_csv(comparisons))
    else:
        (study.folder / "comparisons.csv").unlink(missing_ok=True)
    return table


def write_page(study: Study, *, figures: bool = True) -> list[Section]:
    """Write report.html, and the figures as PNG and PDF. One that cannot be drawn costs only itself."""
    sections: list[Section] = []
    remarks = [] if figures else ["To add the figures, run: gpr-lightning report DIR"]
    if figures and study.finished:
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph")
            sections = _write_figures(study)
        if any("Glyph" in str(warning.message) for warning in caught):
            remarks.append("The figures lack some letters. Installing the font Noto Sans CJK adds most.")
        if len(study.drawn) < len(study.comparable):
            remarks.append(
                f"The figures show {len(study.drawn)} rows: the reference and the best on validation."
            )
    write_text(study.folder / PAGE_FILE, as_html(make_table(study), sections, remarks))
    return sections


def as_html(table: Table, sections: list[Section], remarks: list[str]) -> str:
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    return environment.get_template("report.html.jinja").render(
        table=table, sections=sections, remarks=remarks
    )


@contextmanager
def sparing_the_training(folder: Path) -> Iterator[None]:
    """Turn any failure of a report into a warning, because the results are complete without it."""
    try:
        yield
    except Exception as error:
        print(
            f"warning: the results are saved, but the report failed: {error}\n"
            f"To try it again, run: gpr-lightning report {folder}",
            file=sys.stderr,
        )


def _write_figures(study: Study) -> list[Section]:
    from gpr_lightning.reports.figures.catalogue import catalogue

    sections = []
    for name, title, caption, draw in catalogue(study):
        try:
            figure = draw(study)
            files = {"png": figure.png(), "pdf": figure.pdf()}
        except Exception as error:
            sections.append(Section(name, title, str(error) if isinstance(error, UserError) else repr(error)))
            continue
        for suffix, content in files.items():
            with replacing(study.folder / FIGURES_FOLDER / f"{name}.{suffix}") as stream:
                stream.write(content)
        sections.append(Section(name, title, caption, base64.b64encode(files["png"]).decode()))
    for reason in dict.fromkeys(section.text for section in sections if not section.png):
        names = ", ".join(section.name for section in sections if section.text == reason)
        print(f"note: not drawn ({names}). {reason}", file=sys.stderr)
    return sections
