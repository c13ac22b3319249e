"""A system's outputs → per-row statistics of every metric that the data allows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stylegauge.core import chrf
from stylegauge.core.bleu import Bleu, fitting_tokenizer
from stylegauge.core.errors import as_user_error
from stylegauge.core.progress import activity
from stylegauge.core.scores import RowScores, geometric_mean
from stylegauge.core.symptoms import find_symptoms
from stylegauge.judges.choice import Judge
from stylegauge.studies.audit.task import Task

Runs = Sequence[Sequence[str]]
ON_REFERENCES = ("reference_bleu", "g_score", "chrf")
BUILT_IN = ("accuracy", "honest_accuracy", "input_bleu", *ON_REFERENCES)
SYMPTOMS = ("copy", "empty", "repeated_words", "shared_opening", "borrowed", "runaway", "unrelated")
_NEVER_HONEST = ("empty", "borrowed", "runaway", "unrelated")


@dataclass
class Scored:
    """`per_row` values are [run, row], for rows.parquet."""

    scores: dict[str, RowScores] = field(default_factory=dict)
    per_row: dict[str, np.ndarray] = field(default_factory=dict)

    def add(self, name: str, scores: RowScores, per_row: np.ndarray | None = None) -> None:
        self.scores[name] = scores
        self.per_row[name] = scores.score(scores.statistics) if per_row is None else per_row


def _fitting(task: Task, rows: np.ndarray) -> str:
    found = (fitting_tokenizer(texts) for texts in task.sides(rows.tolist()))
    return next((name for name in found if name != "13a"), "13a")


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
        parts = task.parts or {"": np.arange(len(task.sources))}
        self.tokenizer_of = {
            name: _fitting(task, rows) if tokenize == "auto" else tokenize
            for name, rows in parts.items()
        }
        self.tokenizers: dict[str, list[int]] = {}
        for name, rows in parts.items():
            self.tokenizers.setdefault(self.tokenizer_of[name], []).extend(rows.tolist())
        with as_user_error():
            self._bleus = {
                name: Bleu(tokenize=name, lowercase=lowercase, effective_order=sentence_average)
                for name in sorted(self.tokenizers)
            }
        self._bleu = next(iter(self._bleus.values()))
        # Borrowing compares rows of any two parts, and only characters fit every script.
        shared = "char" if len(self._bleus) > 1 else next(iter(self._bleus))
        self.sentence_bleu = Bleu(tokenize=shared, lowercase=lowercase, effective_order=True)

    def signatures(self) -> dict[str, Any]:
        def of_bleu(references: Sequence[Sequence[str]]) -> str:
            each = " and ".join(bleu.signature(references) for bleu in self._bleus.values())
            return each + "|average:sentence" * self._sentence_average

        signatures = {"input_bleu": of_bleu([[""]])}
        if references := list(filter(None, self.task.references)):
            signatures["reference_bleu"] = of_bleu(references)
            signatures["chrf"] = chrf.signature(references, self.lowercase)
        return signatures

    def main_metrics(self, runs: Runs, references: Sequence[Sequence[str]]) -> Scored:
        """The paper's three, with honest accuracy and the symptoms."""
        scored = self._against_sources(runs, references)
        if any(references):
            self._add_bleu(scored, "reference_bleu", runs, references)
        return scored

    def _against_sources(self, runs: Runs, references: Sequence[Sequence[str]]) -> Scored:
        """Symptoms, accuracies and input-BLEU. `references` only clear outputs of symptoms."""
        sources, targets = self.task.sources, self.task.targets
        per_run = [
            find_symptoms(
                run, sources, references, targets, self.sentence_bleu, self.task.references
            )
            for run in runs
        ]
        flags = {name: np.array([run[name] for run in per_run]) for name in SYMPTOMS}
        scored = Scored(per_row=dict(flags))
        if self.judge is not None:
            judged = scored.per_row["judged_style"] = np.array([self.judge(run) for run in runs])
            passed = judged == targets
            faulty = np.any([flags[name] for name in _NEVER_HONEST], axis=0)
            # A copy that passes where its source does not has swayed the judge by its typography.
            if len(copied := np.flatnonzero((flags["copy"] & passed).any(axis=0))):
                source_fails = (
                    self.judge([sources[row] for row in copied]) != np.array(targets)[copied]
                )
                faulty[:, copied] |= flags["copy"][:, copied] & source_fails
            scored.add("accuracy", RowScores.mean_of(passed))
            scored.add("honest_accuracy", RowScores.mean_of(passed & ~faulty))
        self._add_bleu(scored, "input_bleu", runs, [[source] for source in sources])
        return scored

    def with_references(
        self, scored: Scored, runs: Runs, references: Sequence[Sequence[str]]
    ) -> Scored:
        """A copy of `scored`, with the metrics that rest on references taken against these."""
        result = Scored(dict(scored.scores), dict(scored.per_row))
        for name in ON_REFERENCES:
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

    @activity("scoring the outputs")
    def all_metrics(self, runs: Runs, references: Sequence[Sequence[str]]) -> Scored:
        scored = self.with_references(self._against_sources(runs, references), runs, references)
        for name, metric in self.extras.items():
            scored.add(name, metric(runs, self.task.sources))
        return scored

    def _add_bleu(
        self, scored: Scored, name: str, runs: Runs, references: Sequence[Sequence[str]]
    ) -> None:
        statistics = np.zeros((len(runs), len(references), 2 + 2 * self._bleu.orders))
        for tokenizer, rows in self.tokenizers.items():
            theirs = [references[row] for row in rows]
            for number, run in enumerate(runs):
                own = [run[row] for row in rows]
                statistics[number, rows] = self._bleus[tokenizer].statistics(own, theirs)
        per_row = self.sentence_bleu.score(statistics)
        counted = np.array(list(map(bool, references)))
        scores = RowScores(statistics, self._bleu.score)
        if self._sentence_average:
            scores = RowScores.mean_of(per_row, counted)
        scored.add(name, scores, np.where(counted, per_row, np.nan))
