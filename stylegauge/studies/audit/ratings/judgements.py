"""Matched lines → what each rater said of each output."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from stylegauge.errors import UserError
from stylegauge.files.ratings import Line
from stylegauge.files.tables.table import label_key
from stylegauge.studies.audit.ratings.matching import Match

# Two people do not agree on every one of so many ratings.
_TOO_MANY_TO_AGREE = 30


@dataclass
class Judgement:
    """What one rater said of one thing, maybe over several lines, and maybe nothing."""

    match: Match
    rater: str
    values: dict[str, float] = field(default_factory=dict)  # by metric
    passed: set[str] = field(default_factory=set)  # those that reach the pass mark
    blank: set[str] = field(default_factory=set)  # the metrics that it should have, and lacks


def rater_of(line: Line, by_file: bool) -> str:
    return label_key(line.keys.get("rater") or (line.file if by_file else ""))


def files_are_raters(matches: Sequence[Match]) -> bool:
    """Files that name no rater are a rater each if they rate the same things, and else parts."""
    ratings: dict[str, set[tuple[Hashable, str, float]]] = defaultdict(set)
    for match in matches:
        if match.line.values and not match.line.keys.get("rater"):
            ratings[match.line.path] |= {(match.unit, *each) for each in match.line.values.items()}
    for (path, ours), (other, theirs) in permutations(ratings.items(), 2):
        if ours == theirs or (len(ours) >= _TOO_MANY_TO_AGREE and ours < theirs):
            raise UserError(
                f"Every rating in {path} is also in {other}, so one seems to be a copy. Remove "
                "it, or if two people gave them, name each in the column `rater`."
            )
    rated = [{(unit, aspect) for unit, aspect, _ in each} for each in ratings.values()]
    return sum(map(len, rated)) > len(set().union(*rated))


def judgements_of(matches: Sequence[Match], by_file: bool) -> list[Judgement]:
    """In an order that does not depend on that of the lines."""
    judgements: dict[Hashable, Judgement] = {}
    for match in sorted(matches, key=lambda match: not match.line.values):
        line, rater = match.line, rater_of(match.line, by_file)
        judgement = judgements.setdefault((match.unit, rater), Judgement(match, rater))
        values = {f"human_{aspect}": value for aspect, value in line.values.items()}
        if values.keys() & judgement.values.keys():
            who = f" by the rater {rater[:40]!r}" if line.keys.get("rater") else ""
            raise UserError(
                f"{line.place}: this output was already rated{who} at "
                f"{judgement.match.line.place}. Remove one of the two, or its whole file if that "
                "is of another study. If two people gave them, name each in the column `rater`, "
                "or in the one that --column rater=NAME names."
            )
        judgement.values |= values
    return sorted(judgements.values(), key=lambda e: (e.match.outputs, str(e.match.unit), e.rater))
