"""A table as Markdown, LaTeX and CSV."""

import csv
import io
import textwrap
from collections.abc import Callable, Sequence

from stylegauge.cards.citations import CITED
from stylegauge.render.document import ReportTable
from stylegauge.text.escaping import beyond_pdflatex, latex, markdown, spreadsheet

UNICODE_LATEX = "Compile with xelatex or lualatex, and load fontspec with a font that has them."
_HEADING_WIDTH = 10
_LINES_ON_A_PAGE, _LETTERS_ON_A_LINE = 36, 80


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
    header = [*_latex_spans(table), " & ".join(map(_latex_heading, table.header)) + r" \\"]
    shares = _shares_of_a_line(table)
    widths = [rf"p{{\dimexpr{share:.3f}\linewidth-8pt}}" for share in shares]
    columns = "".join([*widths, *_alignments(table, "l", "r")[len(widths) :]])
    lines = []
    for number, part in enumerate(_pages(table, shares)):
        caption = "The table above, continued." if number else latex(table.caption)
        lines += [
            r"\begin{table*}",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            r"\providecommand{\resizebox}[3]{#3}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
            *(r"\toprule", *header, r"\midrule", *(rows[row] for row in part), r"\bottomrule"),
            r"\end{tabular}}",
            rf"\caption{{{caption}}}",
            rf"\label{{tab:{table.name}{f'-{number + 1}' * bool(number)}}}",
            r"\end{table*}",
        ]
    comments = [r"Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit."]
    if beyond_pdflatex("".join(lines)):
        comments.append(f"pdflatex cannot typeset some of these characters. {UNICODE_LATEX}")
    comments += map(latex, table.notes)
    return "\n".join([*(f"% {comment}" for comment in comments), *lines, ""])


def _shares_of_a_line(table: ReportTable) -> list[float]:
    """For the columns of text, where those must wrap: shrunk to fit, they could not be read."""
    sizes = [max(map(len, cells)) for cells in zip(*table.rows, strict=True)]
    texts, numbers = sizes[: table.text_columns], sizes[table.text_columns :]
    if sum(sizes) <= _LETTERS_ON_A_LINE or max(texts, default=0) <= _LETTERS_ON_A_LINE / 2:
        return []
    room = max(1 - sum(max(size, 6) + 2 for size in numbers) / _LETTERS_ON_A_LINE, 0.3)
    weights = [max(size, 4) ** 0.5 for size in texts]
    return [room * weight / sum(weights) for weight in weights]


def _pages(table: ReportTable, shares: list[float]) -> list[list[int]]:
    """The rows of each float. One float cannot be taller than a page."""
    pages, room = [list[int]()], _LINES_ON_A_PAGE
    for place, row in enumerate(table.rows):
        cells = zip(row, shares, strict=False)
        height = max((len(c) // (0.8 * s * _LETTERS_ON_A_LINE) + 1 for c, s in cells), default=1)
        if pages[-1] and height > room:
            pages.append([])
            room = _LINES_ON_A_PAGE
        pages[-1].append(place)
        room -= int(height)
    return pages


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


def paragraph_to_latex(paragraph: str) -> str:
    """With each [@key] as a citation."""
    parts = CITED.split(paragraph)
    cited = (rf"\cite{{{part}}}" if n % 2 else latex(part) for n, part in enumerate(parts))
    return textwrap.fill("".join(cited), 100, break_long_words=False, break_on_hyphens=False) + "\n"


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
