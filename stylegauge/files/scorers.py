"""What `comet-score`, `bert-score -s` and `sacrebleu --sentence-level` print, as a table.

`--score` takes that, a number per line, or a table. Of `bert-score` it takes F1, unless `--column
score=P` names another.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from stylegauge.errors import UserError
from stylegauge.files.tables.table import Cell, Table

_COMET = re.compile(r"(?P<file>[^\t]+)\tSegment (?P<segment>\d{1,9})\tscore: (?P<score>\S+)\s*")
_BERT_SCORE_TOTAL = re.compile(r"\S+ P: \S+ R: \S+ F1: \S+\s*")
_BERT_SCORE = re.compile(r"(?P<P>\S+)\t(?P<R>\S+)\t(?P<F1>\S+)\s*")
_SACREBLEU = re.compile(r"(?:BLEU|chrF\d\+*|TER)(?:\|\S+)? = (?P<score>\S+).*")


def printed_scores(lines: Sequence[str], origin: str) -> Table | None:
    """A row per sentence, without the totals and the log lines. None for any other text."""
    if table := _matching(_COMET, lines, origin):
        return _by_system(table)
    if any(map(_BERT_SCORE_TOTAL.fullmatch, lines)) and (
        table := _matching(_BERT_SCORE, lines, origin)
    ):
        table.columns["score"] = table.columns["F1"]
        return table
    return _matching(_SACREBLEU, lines, origin)


def _matching(pattern: re.Pattern[str], lines: Sequence[str], origin: str) -> Table | None:
    matches = {n: match for n, line in enumerate(lines, 1) if (match := pattern.fullmatch(line))}
    columns: dict[str, list[Cell]] = {
        name: [match[name] for match in matches.values()] for name in pattern.groupindex
    }
    return Table(origin, columns, list(matches), "line") if matches else None


def _by_system(table: Table) -> Table:
    """COMET scores several files at once. Each is named as an audit names a file of outputs."""
    files, seen = table.texts("file"), Counter[str]()
    for row, (file, segment) in enumerate(zip(files, table.texts("segment"), strict=True)):
        if int(segment) != seen[file]:
            raise UserError(
                f"{table.place(row)} has segment {segment}, where {seen[file]} is due. Save what "
                "one call of comet-score prints, as it is."
            )
        seen[file] += 1
    stems = {file: PurePosixPath(file).stem for file in seen}
    if len(seen) > 1:
        are_distinct = len(set(stems.values())) == len(stems)
        table.columns["system"] = [stems[file] if are_distinct else file for file in files]
    return table
