"""A table as Markdown, LaTeX and CSV."""

import csv
import io
from collections.abc import Sequence

from stylegauge.core.escaping import beyond_pdflatex, latex, markdown, spreadsheet
from stylegauge.reports.document import Table

UNICODE_LATEX = "Compile with xelatex or lualatex, and load fontspec with a font that has them."


def _alignments(table: Table, left: str, right: str) -> list[str]:
    return [left if column < table.text_columns else right for column in range(len(table.header))]


def to_markdown(table: Table) -> str:
    header, *rows = ([markdown(cell) for cell in row] for row in [table.header, *table.rows])
    lines = [f"| {' | '.join(row)} |" for row in [header, _alignments(table, "---", "--:"), *rows]]
    return "\n".join([*lines, "", markdown(table.caption), ""])


def to_latex(table: Table) -> str:
    header, *rows = (" & ".join(map(latex, row)) + r" \\" for row in [table.header, *table.rows])
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table*}",
        r"\centering\small",
        rf"\begin{{tabular}}{{{''.join(_alignments(table, 'l', 'r'))}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{latex(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\end{table*}",
    ]
    if beyond_pdflatex("".join(lines)):
        lines.insert(1, f"% pdflatex cannot typeset some of these characters. {UNICODE_LATEX}")
    return "\n".join(lines) + "\n"


def to_csv(table: Table) -> str:
    columns = list(dict.fromkeys(column for record in table.records for column in record))
    rows: list[Sequence[object]] = [
        [record.get(column) for column in columns] for record in table.records
    ]
    output = io.StringIO()
    csv.writer(output).writerows(
        [spreadsheet(cell) if isinstance(cell, str) else cell for cell in row]
        for row in [columns, *rows]
    )
    return output.getvalue()
