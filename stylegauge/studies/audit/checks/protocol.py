"""What a check declares, and what it finds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from stylegauge.metrics.protocol import Metric
from stylegauge.studies.audit.results import Comparison

if TYPE_CHECKING:
    from stylegauge.studies.audit.evidence import Evidence


class Severity(IntEnum):
    """How a report treats a check that found something."""

    NOTE = 0  # it is listed among the findings
    CAVEAT = 1  # it could change the conclusion, so the summary names it too
    DOUBT = 2  # and no result of the systems concerned is shown as good news
    ALARM = 3  # and the summary is shown as bad news


@dataclass(frozen=True)
class Finding:
    """What is wrong with one system or, with no `system`, with the whole audit."""

    text: str  # full sentences
    system: str | None = None
    run: int | None = None  # from 1, where the system has several
    cure: str | None = None  # in place of the check's
    withholds: bool = True  # False where it is too slight for what its check withholds
    rows: np.ndarray | None = None  # a mask, where only these rows are in doubt


Find = Callable[["Evidence"], Iterable[Finding]]
Withholds = Callable[["Evidence", Comparison, Sequence[Finding]], bool]


def its_verdicts(evidence: "Evidence", pair: Comparison, found: Sequence[Finding]) -> bool:
    """Those on the systems concerned. One that holds without the doubtful rows stands."""
    return any(
        each.rows is None or evidence.rests_on_doubtful_rows(pair)
        for each in found
        if each.withholds and each.system in (pair["first"], pair["second"], None)
    )


@dataclass(frozen=True)
class Check:
    """Something that can be wrong with an audit. As a decorator, it takes its `find`."""

    code: str  # under `warnings`, and under a comparison's `withheld`
    severity: Severity
    headline: str  # a clause for the summary; {of} names the systems concerned
    cure: str = ""  # an instruction, in lower case and with no full stop
    withholds: Withholds | None = None  # whether it withholds the verdict on a pair
    because: str = ""  # why there is no winner, where the headline does not say it
    advice: str = ""  # a cure for the summary alone, where each finding gives its own
    bears_on: Callable[[Metric], bool] | None = None  # where it puts only some metrics in doubt
    disqualifies: bool = False  # those metrics then have no leader, even where they decide nothing
    caption: str = ""  # a clause that a paper's table must carry
    reads_texts_alone: bool = False  # it needs no score, so `rate` runs it too
    is_obstacle: bool = False  # it can leave an audit with nothing sound to decide by
    # What it means where the verdict rests on an estimate of people's judgement.
    faults_estimate: bool = False
    spares_estimate: bool = False
    find: Find = lambda _: ()

    def __call__(self, find: Find) -> "Check":
        return replace(self, find=find)

    def doubts(self, metric: Metric) -> bool:
        return self.bears_on is None or self.bears_on(metric)

    def message(self, finding: Finding) -> str:
        """What was found, and then the cure."""
        if not (cure := self.cure if finding.cure is None else finding.cure):
            return finding.text
        if self.is_obstacle and finding.withholds:
            return f"{finding.text} For a verdict, {cure}."
        return f"{finding.text} {cure[0].upper()}{cure[1:]}."
