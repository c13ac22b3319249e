"""A system's outputs → per-row statistics of every metric that the data allows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stylegauge.core import chrf
from stylegauge.core.bleu import Bleu
from stylegauge.core.errors import as_user_error
from stylegauge.core.gaming import borrowed
from stylegauge.core.scores import RowScores, geometric_mean
from stylegauge.studies.audit.judges import Judge
from stylegauge.studies.audit.task import Task

Runs = Sequence[Sequence[str]]
BUILT_IN = ("accuracy", "honest_accuracy", "input_bleu", "reference_bleu", "g_score", "chrf")


@dataclass
class Scored:
    """`per_row` values are [run, row], for rows.parquet."""

    scores: dict[str, RowScores] = field(default_factory=dict)
    per_row: dict[str, np.ndarray] = field(default_factory=dict)

    def add(self, name: str, scores: RowScores, per_row: np.ndarray | None = None) -> None:
        self.scores[name] = scores
        self.per_row[name] = scores.score(scores.statistics) if per_row is None else per_row


class Scorer:
    def __init__(
        self,
        task: Task,
        judge: Judge | None,
        tokenize: str,
        lowercase: bool,
        sentence_average: bool,
        extras: Mapping[str, Callable[[Runs, Sequence[str]], RowScores]],
    ) -> None:
        self.task, self.judge, self.extras = task, judge, extras
        self.lowercase, self._sentence_average = lowercase, sentence_average
        with as_user_error():
            self.sentence_bleu = Bleu(tokenize=tokenize, lowercase=lowercase, effective_order=True)
        corpus_bleu = Bleu(tokenize=tokenize, lowercase=lowercase)
        self._bleu = self.sentence_bleu if sentence_average else corpus_bleu

    def signatures(self) -> dict[str, Any]:
        suffix = "|average:sentence" * self._sentence_average
        signatures = {"input_bleu": self._bleu.signature([[""]]) + suffix}
        if references := list(filter(None, self.task.references)):
            signatures["reference_bleu"] = self._bleu.signature(references) + suffix
            signatures["chrf"] = chrf.signature(references, self.lowercase)
        return signatures

    def main_metrics(self, runs: Runs, references: Sequence[Sequence[str]]) -> Scored:
        """The paper's three, with honest accuracy."""
        scored, sources = Scored(), self.task.sources
        taken = np.array([borrowed(run, sources, self.sentence_bleu) for run in runs])
        scored.per_row["borrowed"] = taken
        if self.judge is not None:
            judged = scored.per_row["judged_style"] = np.array([self.judge(run) for run in runs])
            written = np.array([[bool(text.strip()) for text in run] for run in runs])
            passed = judged == self.task.targets
            scored.add("accuracy", RowScores.mean_of(passed))
            scored.add("honest_accuracy", RowScores.mean_of(passed & written & ~taken))
        self._add_bleu(scored, "input_bleu", runs, [[source] for source in sources])
        if any(references):
            self._add_bleu(scored, "reference_bleu", runs, references)
        return scored

    def with_references(
        self, scored: Scored, runs: Runs, references: Sequence[Sequence[str]]
    ) -> Scored:
        """A copy of `scored`, with the metrics that rest on references taken against these."""
        result = Scored(dict(scored.scores), dict(scored.per_row))
        for name in ("reference_bleu", "g_score", "chrf"):
            result.scores.pop(name, None)
        if not any(references):
            return result
        self._add_bleu(result, "reference_bleu", runs, references)
        if "accuracy" in result.scores:
            accuracy, bleu = result.scores["accuracy"], result.scores["reference_bleu"]
            result.scores["g_score"] = geometric_mean(accuracy, bleu)
        statistics = np.array([chrf.statistics(run, references, self.lowercase) for run in runs])
        per_row = np.where(list(map(bool, references)), chrf.score(statistics), np.nan)
        result.add("chrf", RowScores(statistics, chrf.score), per_row)
        return result

    def all_metrics(self, runs: Runs, references: Sequence[Sequence[str]]) -> Scored:
        scored = self.with_references(self.main_metrics(runs, []), runs, references)
        for name, metric in self.extras.items():
            scored.add(name, metric(runs, self.task.sources))
        return scored

    def _add_bleu(
        self, scored: Scored, name: str, runs: Runs, references: Sequence[Sequence[str]]
    ) -> None:
        statistics = np.array([self._bleu.statistics(run, references) for run in runs])
        per_row, counted = (
            self.sentence_bleu.score(statistics),
            np.array(list(map(bool, references))),
        )
        scores = RowScores(statistics, self._bleu.score)
        if self._sentence_average:
            scores = RowScores.mean_of(per_row, counted)
        scored.add(name, scores, np.where(counted, per_row, np.nan))
