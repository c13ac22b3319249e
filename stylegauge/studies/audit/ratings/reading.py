"""`--ratings` → each system's ratings, by metric."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from stylegauge.core.errors import UserError
from stylegauge.core.rated_means import Ratings
from stylegauge.files.ratings import ASPECTS, Line, Scale, read_ratings
from stylegauge.files.tables.table import label_key
from stylegauge.metrics.human import SUCCESS, HumanAspect, HumanSuccess
from stylegauge.metrics.protocol import Metric, Runs
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.ratings.matching import Match, Rows, match_lines, system_names
from stylegauge.studies.audit.ratings.packets import Packets, read_packets
from stylegauge.studies.audit.task import Task

Rated = dict[str, dict[str, Ratings]]  # by system and metric
_THREE_ASPECTS = ("style", "content", "fluency")
# Above this share of ratings of other texts, they say too little of the system for a verdict.
_OTHER_TEXTS = 0.2


@dataclass
class Judgement:
    """What one rater said of one thing, maybe over several lines."""

    match: Match
    rater: str
    values: dict[str, float] = field(default_factory=dict)  # by metric


@dataclass(frozen=True)
class People:
    """All ratings of an audit. `left_out` are the lines that rate nothing in it."""

    judgements: list[Judgement]
    rated: Rated
    metrics: dict[str, Metric]
    scale: Scale
    success_needs: list[str]
    randomly_sampled: list[str]  # the systems whose rated rows are a random sample
    packets: Packets
    checks: dict[str, list[bool]]  # by rater: whether each was passed
    left_out: dict[str | None, list[Line]]  # by system; None for rows that --common-rows dropped

    @cached_property
    def other_texts(self) -> dict[str, tuple[list[Line], int]]:
        """By system: the lines that quote a text that it did not write, and the number of all."""
        counts = Counter(o.system for each in self.judgements for o in each.match.outputs)
        lines: dict[str, list[Line]] = {}
        for each in self.judgements:
            if each.match.is_other_text:
                lines.setdefault(each.match.outputs[0].system, []).append(each.match.line)
        return {name: (lines[name], counts[name]) for name in lines}

    def was_rated_elsewhere(self, system: str) -> bool:
        """Whether much of what was rated is not what the system wrote."""
        lines, count = self.other_texts.get(system, ([], 0))
        return len(lines) > _OTHER_TEXTS * count


class RatingTables:
    """Making one checks all that can be checked before the systems' outputs exist."""

    def __init__(self, options: AuditOptions, task: Task, systems: Collection[str]) -> None:
        self._task, self._is_random = task, options.random_sample
        self._scale = scale = Scale.parse(options.rating_scale, options.rating_success)
        lines = read_ratings(options.rating_tables, scale)
        self._packet_lines = [line for line in lines if "item" in line.keys]
        filled = [line for line in lines if "system" in line.keys and line.values]
        names, rows = system_names(filled, systems), Rows(task)
        self._located: list[tuple[Line, str, list[int]]] = []
        self._left_out: dict[str | None, list[Line]] = {}
        for line in filled:
            if (name := names[line.keys["system"]]) is None:
                self._left_out.setdefault(line.keys["system"], []).append(line)
            elif candidates := rows.of(line):
                self._located.append((line, name, candidates))
            else:
                self._left_out.setdefault(None, []).append(line)
        used = [*self._packet_lines, *(line for line, *_ in self._located)]
        aspects = [aspect for aspect in ASPECTS if any(aspect in line.values for line in used)]
        self._success_needs = _success_needs(aspects)
        metrics = [HumanSuccess(), *(HumanAspect(aspect, scale) for aspect in aspects)]
        self.metrics: dict[str, Metric] = {metric.name: metric for metric in metrics}

    def of(self, runs_of: Mapping[str, Runs]) -> People:
        """`runs_of` has the texts as the user gave them."""
        packets = read_packets(self._packet_lines, self._task, runs_of, self._scale)
        from_tables = list(match_lines(self._located, runs_of))
        if not (matches := [*packets.matches, *from_tables]):
            raise UserError(
                "No line of --ratings rates an output of this audit. Give the test set and the "
                "systems' outputs as they were when they were rated."
            )
        by_file = bool(packets.matches) or _files_overlap(matches)
        judgements = _judgements(matches, by_file)
        for each in judgements:
            needed = [each.values.get(f"human_{aspect}") for aspect in self._success_needs]
            if None not in needed:
                each.values[SUCCESS] = float(min(np.array(needed)) >= self._scale.success)
        checks = defaultdict(list)
        for line, is_passed in packets.checks:
            checks[_rater(line, True)].append(is_passed)
        rated = _by_system(judgements)
        chosen = set() if self._is_random else {match.outputs[0].system for match in from_tables}
        return People(
            judgements,
            {name: rated[name] for name in runs_of if name in rated},
            {n: m for n, m in self.metrics.items() if any(n in each for each in rated.values())},
            self._scale,
            self._success_needs,
            [name for name in runs_of if name in rated and name not in chosen],
            packets,
            dict(checks),
            self._left_out,
        )


def _success_needs(aspects: Sequence[str]) -> list[str]:
    """Li et al.'s three where all were rated, and otherwise whatever was."""
    return list(_THREE_ASPECTS if set(_THREE_ASPECTS) <= set(aspects) else aspects)


def _rater(line: Line, by_file: bool) -> str:
    return label_key(line.keys.get("rater") or (line.file if by_file else ""))


def _files_overlap(matches: Sequence[Match]) -> bool:
    """Files that name no rater are a rater each if they rate the same things, and else parts."""
    files: dict[Hashable, set[str]] = defaultdict(set)
    for match in matches:
        for aspect in match.line.values:
            files[match.unit, aspect].add(match.line.path)
    return any(len(paths) > 1 for paths in files.values())


def _judgements(matches: Sequence[Match], by_file: bool) -> list[Judgement]:
    judgements: dict[Hashable, Judgement] = {}
    for match in matches:
        line, rater = match.line, _rater(match.line, by_file)
        judgement = judgements.setdefault((match.unit, rater), Judgement(match, rater))
        values = {f"human_{aspect}": value for aspect, value in line.values.items()}
        if values.keys() & judgement.values.keys():
            who = f" by the rater {rater[:40]!r}" if line.keys.get("rater") else ""
            raise UserError(
                f"{line.place}: this output was already rated{who} at "
                f"{judgement.match.line.place}. Remove one of the two, or if two people gave them, "
                "name each in the column `rater`."
            )
        judgement.values |= values
    return list(judgements.values())


def _by_system(judgements: Sequence[Judgement]) -> Rated:
    raters = {name: n for n, name in enumerate(sorted({each.rater for each in judgements}))}
    entries = defaultdict(list)
    for each in judgements:
        for system, run, row in each.match.outputs:
            for metric, value in each.values.items():
                entries[system, metric].append((row, run, raters[each.rater], value))
    rated: Rated = {}
    for (system, metric), ratings in entries.items():
        rows, runs, who, values = map(np.array, zip(*sorted(ratings), strict=True))
        rated.setdefault(system, {})[metric] = Ratings(values, rows, runs, who)
    return rated
