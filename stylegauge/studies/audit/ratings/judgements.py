"""Matched lines → what each rater said of each output."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from stylegauge.errors import UserError
from stylegauge.files.ratings import Line
from stylegauge.files.tables.table import label_key
from stylegauge.metrics.human import SUCCESS
from stylegauge.stats.rated_means import Ratings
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


Rated = dict[str, dict[str, Ratings]]  # by system and metric


def decide_success(judgements: Sequence[Judgement], needs: Sequence[str], mark: float) -> None:
    """One aspect that fails settles it, as raters often leave the rest blank then."""
    if not any(each.values.keys() >= set(needs) for each in judgements):
        return  # each aspect had raters of its own
    for each in judgements:
        each.passed = {metric for metric, value in each.values.items() if value >= mark}
        passes = [metric in each.passed for metric in needs if metric in each.values]
        if not all(passes) or len(passes) == len(needs):
            each.values[SUCCESS] = float(all(passes))


def mark_blanks(judgements: Sequence[Judgement]) -> None:
    """A rater who never rates an aspect was not asked to, if someone else rates it there."""
    of_rater, of_unit = defaultdict[str, set[str]](set), defaultdict[object, set[str]](set)
    for each in judgements:
        of_rater[each.rater].update(each.values)
        of_unit[each.match.unit].update(each.values)
    metrics = set[str]().union(*of_rater.values())
    for each in judgements:
        asked = of_rater[each.rater] | (metrics - of_unit[each.match.unit]) | (metrics & {SUCCESS})
        each.blank = asked - each.values.keys()


def by_system(judgements: Sequence[Judgement], needs: Sequence[str]) -> tuple[Rated, Rated]:
    """The ratings that were given, and those that were asked for, with NaN for each unknown one."""
    raters = {name: n for n, name in enumerate(sorted({each.rater for each in judgements}))}
    entries = defaultdict(list)
    for each in judgements:
        for system, run, row in each.match.outputs:
            for metric in sorted({*each.values, *each.blank}):
                entries[system, metric].append((row, run, raters[each.rater], each))
    rated, asked = Rated(), Rated()
    for (system, metric), found in entries.items():
        *numbers, said = zip(*sorted(found, key=lambda entry: entry[:3]), strict=True)
        values = np.array([each.values.get(metric, np.nan) for each in said])
        rows, runs, who = map(np.array, numbers)
        ratings = Ratings(values, rows, runs, who)
        is_other_text = np.array([each.match.is_other_text for each in said])
        unknown = ratings._replace(values=np.where(is_other_text, np.nan, values))
        given = _successes(ratings, said, needs) if metric == SUCCESS else _given(ratings)
        if len(given.values):
            rated.setdefault(system, {})[metric] = given
            asked.setdefault(system, {})[metric] = unknown
    return rated, asked


def _given(ratings: Ratings) -> Ratings:
    return ratings.take(~np.isnan(ratings.values))


def _successes(ratings: Ratings, said: Sequence[Judgement], needs: Collection[str]) -> Ratings:
    """A partial rating counts if it fails, so leaving out those that pass would lower the rate.

    Each of them hands its weight to the complete ratings that pass the same aspects.
    """
    is_begun = np.array([any(metric in each.values for metric in needs) for each in said])
    begun = [each for each, kept in zip(said, is_begun, strict=True) if kept]
    ratings = ratings.take(is_begun)
    is_open = np.isnan(ratings.values)
    if not is_open.any():
        return ratings
    is_given = np.array([[metric in each.values for metric in needs] for each in begun])
    passes = np.array([[metric in each.passed for metric in needs] for each in begun])
    weights = ratings.weights()
    shares = weights.copy()
    for aspects in np.unique(is_given[is_open], axis=0):
        heirs = is_given.all(axis=1) & passes[:, aspects].all(axis=1)
        if heirs.any():
            left = weights[is_open & (is_given == aspects).all(axis=1)].sum()
            shares[heirs] += left * weights[heirs] / weights[heirs].sum()
    # With no complete rating, only the failures would be left.
    return ratings._replace(shares=shares).take(~is_open & is_given.all(axis=1).any())
