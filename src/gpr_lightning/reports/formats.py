"""A table as Markdown and LaTeX. Class names are users' text, so every cell is escaped."""

import re

from gpr_lightning.reports.table import Table

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "−": "$-$",
        "Δ": r"$\Delta$",
        "\n": " ",
    }
)


def aligned_rows(rows: list[list[str]]) -> list[list[str]]:
    """Cells padded to their column's width: names to the left, figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows]


def as_markdown(table: Table) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))

    headings = [escape(heading).rjust(2) for heading in table.headings]  # room for the rule's "-:"
    head, *body = aligned_rows([headings, *(list(map(escape, row)) for row in table.rows)])
    rule = ["-" * len(head[0]), *("-" * (len(cell) - 1) + ":" for cell in head[1:])]
    lines = [f"| {' | '.join(row)} |" for row in [head, rule, *body]]
    return "\n".join([f"## {escape(table.title)}", "", *lines, "", *map(escape, table.notes), ""])


def as_latex(table: Table) -> str:
    def line(row: list[str]) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"

    return "\n".join(
        [
            r"% \input this into a document that has \usepackage{booktabs,graphicx}",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{table.title.translate(_LATEX)}}}",
            r"\smallskip\setlength{\tabcolsep}{4pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * (len(table.headings) - 1)}}}",
            r"\toprule",
            line(table.headings),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\par\smallskip\raggedright\scriptsize",
            *(note.translate(_LATEX) for note in table.notes),
            r"\end{table}",
            "",
        ]
    )
