"""How good a judge is on this test set, and whether it can bear a verdict."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from stylegauge.judges.builtin.styles import capitals_are_style
from stylegauge.judges.protocol import Judge, Learned
from stylegauge.metrics.protocol import Runs
from stylegauge.stats.intervals import Estimate, clustered_share
from stylegauge.stats.sampling import seeded_sample
from stylegauge.studies.audit.results import JudgeResults
from stylegauge.studies.audit.task import Form, Task
from stylegauge.text.form import tidied
from stylegauge.text.normalisation import canonical
from stylegauge.text.tokens import without_case_and_punctuation, wording

_MOST_TEXTS = 1000
_FEWEST_TEXTS = 10  # of the target style
_LACKING = 0.6  # the share of the sources that must be found to lack the target style
# How much more often the target style must be found where it is than in the sources. For a judge
# of two styles, this is a balanced accuracy of two thirds.
_GAP = 1 / 3
_OUTPUT_GAP = 0.25  # lower, as a system fails on some rows
# Reviews have a clear sentiment in over half of their sentences, and news in under a tenth.
_CLEAR, _CLEAR_SOURCES = 0.75, 1 / 3
_EXAMPLES_LEVEL, _LEAST_AUC = 0.025, 0.6
_OTHER_JUDGE = "give --judge with a classifier that knows these texts"


class Obstacle(NamedTuple):
    """Why the default axis cannot decide. `code` is a check's, and `cure` is in lower case."""

    code: str
    cause: str
    cure: str


def tells_apart(learned: Learned) -> bool:
    """Whether a judge has found a style in its examples that the sources lack."""
    return learned["p"] <= _EXAMPLES_LEVEL and learned["auc"] >= _LEAST_AUC


def _no_style_in(learned: Learned) -> Obstacle:
    origin = learned["origin"]
    return Obstacle(
        "judge_fails",
        f"The judge finds no style in the {learned['examples']:,} {origin} that clearly sets them "
        f"apart from the sources: when one is held out, it ranks above a source "
        f"{learned['auc']:.0%} of the time, and so few texts can do that well by chance.",
        "give more texts that show the style clearly, with --style-examples",
    )


def form_for_quality(task: Task) -> Form:
    """How `quality` shows texts to the judge."""
    return partial(canonical, keep_case=capitals_are_style(task.targets or ()))


class JudgeTest:
    """The judge must find the target style missing in the sources, and present where it is."""

    def __init__(self, judge: Judge, task: Task, form: Form) -> None:
        assert task.targets is not None
        self._judge, self._task, self._form, self._targets = judge, task, form, task.targets
        self._rows = seeded_sample(task.sources, _MOST_TEXTS)
        self._style = " or ".join(sorted(set(task.targets)))

    def obstacle(self, runs: Runs) -> Obstacle | None:
        """`runs` are the systems' outputs, which stand in where no real text has the style."""
        judge, task, rows = self._judge, self._task, self._rows
        if judge.learned:
            return next(
                (_no_style_in(e) for e in judge.learned.values() if not tells_apart(e)), None
            )
        in_sources = self._share_of(task.sources, rows)
        if 1 - in_sources < _LACKING and not task.sources_have_neither_style:
            return self._nothing_to_change(in_sources)
        if judge.has_middle and (clear := self._share_with_a_style()) < _CLEAR_SOURCES:
            return Obstacle(
                "judge_fails",
                f"To the judge ({judge.name}), only {clear:.0%} of the sources are clearly "
                f"{' or '.join(judge.styles or ())}, so it has little to go by.",
                f"check the target style, or {_OTHER_JUDGE}",
            )
        what, texts, styles = self._of_the_target_style()
        if len(texts) >= _FEWEST_TEXTS or (texts and not judge.is_built_in):
            return self._on_real_text(what, texts, styles, in_sources)
        if judge.is_built_in and not task.sources_have_neither_style:
            return None  # that it knows its style was measured when it was fitted
        best = max(self._share_of(run, rows) for run in runs)
        if best - in_sources >= _OUTPUT_GAP:
            return None
        return Obstacle(
            "judge_untested",
            f"Nothing shows that the judge can recognise {self._style} text: it finds that style "
            f"in {in_sources:.0%} of the sources, and in at most {best:.0%} of a system's outputs.",
            "give people's rewrites with --reference, so that it can be tested",
        )

    def _share(self, texts: Iterable[str], styles: Iterable[str]) -> float:
        return float(np.mean(self._judge(list(map(self._form, texts))) == np.array(list(styles))))

    def _share_of(self, texts: Sequence[str], rows: Sequence[int]) -> float:
        return self._share((texts[row] for row in rows), (self._targets[row] for row in rows))

    def _share_with_a_style(self) -> float:
        sources = [self._form(self._task.sources[row]) for row in self._rows]
        return float(np.mean(self._judge.probabilities(sources).max(axis=1) >= _CLEAR))

    def _nothing_to_change(self, share: float) -> Obstacle:
        is_ours = self._judge.is_built_in
        check = ", keep only the sources that need rewriting" if is_ours else " and --label-map"
        has = "have their target style" if len(set(self._targets)) > 1 else f"are {self._style}"
        return Obstacle(
            "judge_fails",
            f"To the judge ({self._judge.name}), {share:.0%} of the sources {has} "
            "already, so it cannot tell whether a rewrite worked.",
            f"check the target style{check}, or {_OTHER_JUDGE}",
        )

    def _of_the_target_style(self) -> tuple[str, list[str], list[str]]:
        """Real texts that the judge has not learned from: what they are, and each one's style."""
        task, targets = self._task, self._targets
        sources = zip(task.sources, task.source_styles or (), strict=False)
        rewrites = zip(task.references, targets, strict=True)
        found = {
            "sources that have it": lambda: sources,
            "human rewrites": lambda: ((texts[0], style) for texts, style in rewrites if texts),
            "held-out texts of the dataset that have it": task.held_out,
        }
        most: tuple[str, list[tuple[str, str]]] = "", []
        for what, labelled in found.items():
            wanted = set(targets)
            rows = [(text, style) for text, style in labelled() if style in wanted]
            if {style for _, style in rows} == wanted and len(rows) > len(most[1]):
                most = what, rows
            if len(most[1]) >= _FEWEST_TEXTS:
                break
        what, rows = most
        rows = [rows[row] for row in seeded_sample([text for text, _ in rows], _MOST_TEXTS)]
        return what, [text for text, _ in rows], [style for _, style in rows]

    def _on_real_text(
        self, what: str, texts: list[str], styles: list[str], in_sources: float
    ) -> Obstacle | None:
        share = self._share(texts, styles)
        finding = (
            f"The judge recognises the {self._style} style in {round(share * len(texts)):,} of "
            f"the {len(texts):,} {what}"
        )
        if len(texts) < _FEWEST_TEXTS:
            return Obstacle(
                "judge_untested",
                f"{finding}, and those are too few to test it.",
                f"give at least {_FEWEST_TEXTS} rewrites by people with --reference, or a larger "
                "--dataset",
            )
        # Sources of neither style are split between the two, even by a perfect judge.
        mistaken = 1 - share if self._task.sources_have_neither_style else in_sources
        if share - mistaken >= _GAP or (self._judge.is_graded and self._orders_rewrites()):
            return None
        return Obstacle(
            "judge_fails",
            f"{finding}, and in {in_sources:.0%} of the sources that are to get it, so it is "
            "wrong too often here.",
            f"check the target style, or {_OTHER_JUDGE}",
        )

    def _orders_rewrites(self) -> bool:
        """Where a style is a matter of degree, a rewrite need only have more than its source."""
        task, signs = self._task, []
        for style in set(self._targets):
            rows = [r for r in self._rows if task.references[r] and self._targets[r] == style]
            sides = [task.sources[r] for r in rows], [task.references[r][0] for r in rows]
            before, after = (
                self._judge.probabilities(list(map(self._form, texts)), [style]) for texts in sides
            )
            signs += np.sign(after - before).ravel().tolist()
        return bool(signs) and float(np.mean(signs)) >= _GAP


def typography_is_the_style(task: Task, judge: Judge | None, runs: Runs) -> bool:
    """Whether people change nothing but typography, or the judge can read nothing else."""
    rows = zip(task.sources, task.references, strict=True)
    pairs = [(source, texts[0]) for source, texts in rows if texts and texts[0] != source]
    if sum(wording(source) == wording(rewrite) for source, rewrite in pairs) > len(pairs) / 2:
        return True
    if judge is None or judge.learned:
        return False
    forms = (str, form_for_quality(task))
    as_given, in_one_form = (JudgeTest(judge, task, form).obstacle(runs) for form in forms)
    return in_one_form is not None and as_given is None


def judge_results(judge: Judge, task: Task) -> JudgeResults:
    """Its accuracy on real text of known style: as it is, in other typography, and rewritten."""
    assert task.targets is not None
    targets = task.targets

    def accuracy(rows: list[int], texts: list[str], styles: list[str]) -> Estimate | None:
        if not rows:
            return None
        return clustered_share(judge(task.as_scored(texts)) == np.array(styles), task.groups[rows])

    def rewrites(rows: list[int]) -> tuple[list[int], list[str], list[str]]:
        rows = [row for row in rows if task.references[row]]
        return rows, [task.references[row][0] for row in rows], [targets[row] for row in rows]

    rows = list(range(len(task.sources)))
    if styles := _source_styles(judge, task, targets):
        tested_on, texts = "sources", task.sources
    else:
        tested_on, (rows, texts, styles) = "references", rewrites(rows)
    measured = {
        "is_built_in": judge.is_built_in,
        "is_graded": judge.is_graded,
        "tested_on": tested_on if rows else None,
        "accuracy": accuracy(rows, texts, styles),
        "accuracy_stripped": accuracy(rows, list(map(without_case_and_punctuation, texts)), styles),
        "accuracy_tidied": accuracy(rows, list(map(tidied, texts)), styles),
        "accuracy_on_rewrites": {
            direction: estimate
            for direction, rows in task.directions().items()
            if (estimate := accuracy(*rewrites(rows.tolist())))
        },
    }
    learned = {"learned": dict(judge.learned)} if judge.learned else {}
    return cast(JudgeResults, {**judge.description, **measured, **learned})


def _source_styles(judge: Judge, task: Task, targets: list[str]) -> list[str] | None:
    """Where they are not given, a judge of two styles implies them: each is not its target."""
    if task.source_styles:
        return task.source_styles
    labels = set(judge.styles or [])
    if len(labels) != 2 or task.sources_have_neither_style:
        return None
    return [min(labels - {target}) for target in targets]
