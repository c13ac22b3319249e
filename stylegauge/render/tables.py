"""A table as Markdown, LaTeX and CSV."""

import csv
import io
import textwrap
from collections.abc import Callable, Sequence

from stylegauge.render.document import ReportTable
from stylegauge.text.escaping import beyond_pdflatex, latex, markdown, spreadsheet

UNICODE_LATEX = "Compile with xelatex or lualatex, and load fontspec with a font that has them."
_HEADING_WIDTH = 10


def _alignments(table: ReportTable, left: str, right: str) -> list[str]:
    return [left if column < table.text_columns else right for column in range(len(table.header))]


def _cells(table: ReportTable, convert: Callable[[str, int, bool], str]) -> list[list[str]]:
    """`convert` takes a cell's text, its column, and whether it is bold."""
    return [
        [convert(cell, column, (place, column) in table.bold) for column, cell in enumerate(row)]
        for place, row in enumerate(table.rows)
    ]


def to_markdown(table: ReportTable) -> str:
    rows = _cells(table, lambda cell, _, bold: f"**{markdown(cell)}**" if bold else markdown(cell))
    header = list(map(markdown, table.flat_header))
    lines = [f"| {' | '.join(row)} |" for row in [header, _alignments(table, "---", "--:"), *rows]]
    return "\n".join([*lines, "", markdown(table.caption), ""])


def to_latex(table: ReportTable) -> str:
    def cell(text: str, column: int, is_bold: bool) -> str:
        value, _, margin = text.partition(" ± ") if column >= table.text_columns else (text, "", "")
        source = rf"\textbf{{{latex(value)}}}" if is_bold else latex(value)
        return source + (rf"{{\scriptsize$\pm${latex(margin)}}}" if margin else "")

    rows = [
        "\\midrule\n" * (place in table.rules) + " & ".join(row) + r" \\"
        for place, row in enumerate(_cells(table, cell))
    ]
    lines = [
        r"\begin{table*}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        r"\providecommand{\resizebox}[3]{#3}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{@{{}}{''.join(_alignments(table, 'l', 'r'))}@{{}}}}",
        r"\toprule",
        *_latex_spans(table),
        " & ".join(map(_latex_heading, table.header)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{latex(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\end{table*}",
    ]
    comments = [r"Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit."]
    if beyond_pdflatex("".join(lines)):
        comments.append(f"pdflatex cannot typeset some of these characters. {UNICODE_LATEX}")
    comments += map(latex, table.notes)
    return "\n".join([*(f"% {comment}" for comment in comments), *lines, ""])


def _latex_heading(heading: str) -> str:
    """On several lines, so that a column is no wider than its numbers."""
    lines = textwrap.wrap(heading, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False)
    if len(lines) < 2:
        return latex(heading)
    return r"\begin{tabular}[b]{@{}r@{}}" + r"\\".join(map(latex, lines)) + r"\end{tabular}"


def _latex_spans(table: ReportTable) -> list[str]:
    cells, rules, first = [], "", 1
    for title, width in table.spans:
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{latex(title)}}}")
        rules += rf"\cmidrule(l){{{first}-{first + width - 1}}}" * bool(title)
        first += width
    return [" & ".join(cells) + r" \\", rules] if cells else []


def to_csv(table: ReportTable) -> str:
    columns = list(dict.fromkeys(column for record in table.records for column in record))
    rows: list[Sequence[object]] = [
        [record.get(column) for column in columns] for record in table.records
    ]
    output = io.StringIO()
    csv.writer(output).writerows(
        ["" if cell is None else spreadsheet(str(cell)) for cell in row] for row in [columns, *rows]
    )
    return output.getvalue()
