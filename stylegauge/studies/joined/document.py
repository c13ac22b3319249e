"""The report of several audits: a row per system, and a group of columns per audit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from stylegauge.errors import UserError
from stylegauge.render.document import Block, Document, Paragraph, ReportTable, Section
from stylegauge.render.numbers import counted, listed
from stylegauge.studies.audit.report.main_table import (
    Row,
    Scoreboard,
    caption,
    chosen_columns,
    default_columns,
    part_starts,
    runs_differ,
)
from stylegauge.studies.audit.report.method import method_paragraph
from stylegauge.studies.audit.report.summary import caveats, summary
from stylegauge.studies.audit.report.tables import method
from stylegauge.studies.audit.results import AuditResults, real_systems
from stylegauge.studies.joined.results import JoinedResults

_MOST_COLUMNS = 6
_ABSENT = "–"


def joined_document(results: JoinedResults, rows: None, columns: Sequence[str] = ()) -> Document:
    audits = results["audits"]
    table = joined_table(audits, columns or results["settings"]["metric"])
    summaries = {name: summary(audit) for name, audit in audits.items()}
    findings: list[Block] = [
        replace(each, lead=f"{name}: {each.lead}", in_terminal=True)
        for name, audit in audits.items()
        for each in (summaries[name], *caveats(audit))
    ]
    counts = Counter(name for audit in audits.values() for name in real_systems(audit))
    shared = sum(count == len(audits) for count in counts.values())
    text = "Systems are matched by name, and tested within each audit only."
    if doubted := [name for name, each in summaries.items() if each.tone != "good"]:
        text += (
            f" Before you quote the table, read the findings on {listed(doubted)}, in the report "
            "or with --verbose."
        )
    lead = f"{shared} of {counted(len(counts), 'system')} {'is' if shared == 1 else 'are'} in"
    opening = Paragraph(text, f"{lead} every audit.", "unsure" if doubted else "plain")
    method: list[Block] = [Paragraph(note) for note in table.notes]
    sections = [Section("Findings", findings), Section("Method", method)]
    paragraph = " ".join(
        f"{name}: {method_paragraph(board.results, board.columns)}"
        for name, board in _scoreboards(audits, columns or results["settings"]["metric"]).items()
    )
    title, subtitle = "Is the gain real?", listed(list(audits))
    return Document(title, subtitle, [opening], sections, table, method=paragraph)


def joined_table(audits: Mapping[str, AuditResults], columns: Sequence[str]) -> ReportTable:
    """Systems are matched by name. Each audit's bold rests on its own tests."""
    boards = _scoreboards(audits, columns)
    each = list(boards.values())
    rows = list(dict.fromkeys(row for board in each for row in board.rows))
    rows.sort(key=lambda row: row[0])
    cells = [(board, metric) for board in each for metric in board.columns]
    where = [f"{name} ({counted(a['test']['rows'], 'text')})" for name, a in audits.items()]
    is_ragged = any(len(board.rows) < len(rows) for board in each)
    return ReportTable(
        "results",
        caption(boards, listed(where), ["a dash means not audited"] * is_ragged),
        ["system", *(board.heading(metric) for board, metric in cells)],
        [_row(row, each) for row in rows],
        [
            {"dataset": dataset, **board.record(name)}
            for dataset, board in boards.items()
            for name in board.rows.values()
        ],
        bold={
            (place, column)
            for place, row in enumerate(rows)
            for column, (board, metric) in enumerate(cells, 1)
            if board.rows.get(row) in board.bold[metric]
        },
        rules=part_starts(rows),
        spans=[("", 1), *((name, len(board.columns)) for name, board in boards.items())],
        notes=[
            f"{name}: {method(board.results, board.columns, with_arrows=False)}"
            for name, board in boards.items()
        ],
    )


def _scoreboards(
    audits: Mapping[str, AuditResults], columns: Sequence[str]
) -> dict[str, Scoreboard]:
    available = dict.fromkeys(metric for audit in audits.values() for metric in audit["metrics"])
    chosen, boards = chosen_columns(columns, available), {}
    for name, audit in audits.items():
        metrics = [metric for metric in chosen if metric in audit["metrics"]]
        if chosen and not metrics:
            raise UserError(
                f"{name} has none of the metrics of --metric. Add one of its own: "
                f"{', '.join(audit['metrics'])}."
            )
        most = max(_MOST_COLUMNS // len(audits), 1)
        boards[name] = Scoreboard.of(audit, metrics or default_columns(audit, most))
    return boards


def _row(row: Row, boards: Sequence[Scoreboard]) -> list[str]:
    """A mark follows the name where it holds in every audit, and else the numbers concerned."""
    differ = runs_differ(boards)
    marks = {board.marks(board.rows[row], differ) for board in boards if row in board.rows}
    common = marks.pop() if len(marks) == 1 else ""
    cells = [row[1] + common]
    for board in boards:
        if (name := board.rows.get(row)) is None:
            cells += [_ABSENT] * len(board.columns)
        else:
            mark = "" if common else board.marks(name, differ)
            cells += [board.cell(name, metric) + mark for metric in board.columns]
    return cells
