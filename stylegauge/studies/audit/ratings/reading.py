"""`--ratings` → each system's ratings, by metric."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from stylegauge.arguments import listed, pairs
from stylegauge.errors import UserError
from stylegauge.files.ratings import (
    ASPECTS,
    THREE_ASPECTS,
    Line,
    Naming,
    RatingFiles,
    Scale,
    read_ratings,
)
from stylegauge.metrics.human import HumanAspect, HumanSuccess
from stylegauge.metrics.protocol import Metric, Runs
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.ratings.judgements import (
    Judgement,
    Rated,
    by_system,
    decide_success,
    files_are_raters,
    judgements_of,
    mark_blanks,
    rater_of,
)
from stylegauge.studies.audit.ratings.matching import RowFinder, match_lines, system_names
from stylegauge.studies.audit.ratings.packets import Packets, read_packets
from stylegauge.studies.audit.task import Task

# Above this share of ratings of other texts, they say too little of the system for a verdict.
_OTHER_TEXTS = 0.2


@dataclass(frozen=True)
class People:
    """All ratings of an audit. `left_out` are the lines that rate nothing in it."""

    judgements: list[Judgement]
    skipped: list[Judgement]  # wholly blank
    rated: Rated
    asked: Rated  # with NaN where a rating is blank, or is of another text
    metrics: dict[str, Metric]
    scale: Scale
    success_needs: list[str]
    randomly_sampled: list[str]  # the systems whose rated rows are a random sample
    packets: Packets
    checks: dict[str, list[bool]]  # by rater: whether each was passed
    left_out: dict[str | None, list[Line]]  # by system; None for rows that --common-rows dropped
    files: RatingFiles
    rows_may_differ: bool  # the user says that each system's rows were drawn at random

    @cached_property
    def careless(self) -> list[int]:
        """The numbers, in `rated`, of the raters who failed an attention check."""
        raters = sorted({each.rater for each in (*self.judgements, *self.skipped)})
        return [n for n, rater in enumerate(raters) if not all(self.checks.get(rater, ()))]

    @cached_property
    def missing(self) -> Counter[tuple[str, str]]:
        """By system and metric: the ratings that were asked for and left blank."""
        return Counter(
            (output.system, metric)
            for each in (*self.judgements, *self.skipped)
            for output in each.match.outputs
            for metric in each.blank
        )

    @cached_property
    def other_texts(self) -> dict[str, tuple[list[Line], int]]:
        """By system: the lines that quote a text that it did not write, and the number of all."""
        counts = Counter(o.system for each in self.judgements for o in each.match.outputs)
        lines: dict[str, list[Line]] = {}
        for each in self.judgements:
            if each.match.is_other_text:
                lines.setdefault(each.match.outputs[0].system, []).append(each.match.line)
        return {name: (lines[name], counts[name]) for name in lines}

    @property
    def success(self) -> str | None:
        """The name of the success rate, where the ratings give one."""
        return next((name for name, metric in self.metrics.items() if metric.is_share), None)

    def axes(self, systems: Collection[str]) -> list[str]:
        """None where no pair of systems was given to raters. Blanks never hand over to a metric."""
        axes = [self.success] if self.success else list(self.metrics)
        rated = [
            name
            for name in systems
            if all(axis in self.rated.get(name, {}) or self.missing[name, axis] for axis in axes)
        ]
        return axes if len(rated) >= min(len(systems), 2) else []

    def was_rated_elsewhere(self, system: str) -> bool:
        """Whether much of what was rated is not what the system wrote."""
        lines, count = self.other_texts.get(system, ([], 0))
        return len(lines) > _OTHER_TEXTS * count


class RatingTables:
    """Making one checks all that can be checked before the systems' outputs exist."""

    def __init__(self, options: AuditOptions, task: Task, systems: Collection[str]) -> None:
        self._task, self._is_random = task, options.random_sample
        self._scale = scale = Scale.parse(options.rating_scale, options.rating_success)
        naming = Naming(
            pairs("--column", "ROLE=NAME", options.column),
            listed(options.rating_ignore),
            list(task.brief.questions),
        )
        self.files = read_ratings(options.rating_tables, scale, naming)
        lines = self.files.lines
        if options.rating_scale is None:
            _check_usual_scale([line for line in lines if "item" not in line.keys])
        self._packet_lines = [line for line in lines if "item" in line.keys]
        of_tables = [line for line in lines if "system" in line.keys]
        names, rows = system_names(of_tables, systems), RowFinder(task)
        self._located: list[tuple[Line, str, list[int]]] = []
        self._left_out: dict[str | None, list[Line]] = {}
        for line in of_tables:
            name = names[line.keys["system"]]
            if not line.values:
                with suppress(UserError):  # a blank line that is of no output leaves no gap
                    if name and (candidates := rows.of(line)):
                        self._located.append((line, name, candidates))
            elif name is None:
                self._left_out.setdefault(line.keys["system"], []).append(line)
            elif candidates := rows.of(line):
                self._located.append((line, name, candidates))
            else:
                self._left_out.setdefault(None, []).append(line)
        used = [*self._packet_lines, *(line for line, *_ in self._located)]
        known = dict.fromkeys([*ASPECTS, *sorted(self.files.aspects)])
        aspects = [aspect for aspect in known if any(aspect in line.values for line in used)]
        self._success_needs = _success_needs(aspects)
        metrics = [HumanSuccess(), *(HumanAspect(aspect, scale) for aspect in aspects)]
        self.metrics: dict[str, Metric] = {metric.name: metric for metric in metrics}

    def of(self, runs_of: Mapping[str, Runs], systems: Collection[str]) -> People:
        """`runs_of` has the texts of the `systems` and the floors, as the user gave them."""
        packets = read_packets(self._packet_lines, self._task, runs_of, systems, self._scale)
        from_tables = list(match_lines(self._located, runs_of))
        matches = [*packets.matches, *from_tables]
        if not any(match.line.values for match in matches):
            raise UserError(
                "No line of --ratings rates an output of this audit. Give the test set and the "
                "systems' outputs as they were when they were rated."
            )
        by_file = files_are_raters(matches) or bool(packets.matches)
        judgements = judgements_of(matches, by_file)
        # Packets are dealt at random, so a blank one is like one that did not come back.
        active = {each.rater for each in judgements if each.values}
        judgements = [e for e in judgements if e.rater in active or "item" not in e.match.line.keys]
        needs = [f"human_{aspect}" for aspect in self._success_needs]
        decide_success(judgements, needs, self._scale.success)
        mark_blanks(judgements)
        rated, asked = by_system(judgements, needs)
        checks = defaultdict(list)
        for line, is_passed in packets.checks:
            checks[rater_of(line, True)].append(is_passed)
        chosen = {m.outputs[0].system for m in from_tables if m.line.values and not self._is_random}
        return People(
            [each for each in judgements if each.values],
            [each for each in judgements if not each.values],
            {name: rated[name] for name in runs_of if name in rated},
            asked,
            {n: m for n, m in self.metrics.items() if any(n in each for each in rated.values())},
            self._scale,
            self._success_needs,
            [name for name in runs_of if name in rated and name not in chosen],
            packets,
            dict(checks),
            self._left_out,
            self.files,
            self._is_random,
        )


def _check_usual_scale(lines: Sequence[Line]) -> None:
    """On a shorter scale than the usual one, the best rating would count as a failure."""
    usual = Scale.parse(None)
    for aspect in dict.fromkeys([*ASPECTS, *(a for line in lines for a in line.values)]):
        rated = [line for line in lines if aspect in line.values]
        best = max(rated, key=lambda line: line.values[aspect], default=None)
        if best and best.values[aspect] < usual.success:
            raise UserError(
                f"{best.path}: no rating of {aspect} is above {best.values[aspect]:g}, so on the "
                f"usual scale of {usual} every output would fail. State your scale, as in "
                "--rating-scale 1-3, or --rating-scale 1-5 if that is right. All aspects must "
                "have the same scale."
            )


def _success_needs(aspects: Sequence[str]) -> list[str]:
    """All that were rated. An overall rating counts only where one of Li et al.'s three lacks."""
    has_three = set(THREE_ASPECTS) <= set(aspects)
    return [aspect for aspect in aspects if not (has_three and aspect == "overall")]
