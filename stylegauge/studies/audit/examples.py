"""Which texts teach the judge a style that has no judge: the user's examples, or the references."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from stylegauge.errors import UserError
from stylegauge.files.brief import FEWEST_EXAMPLES
from stylegauge.judges.builtin.styles import has_built_in_judge
from stylegauge.judges.examples import FOLDS
from stylegauge.judges.protocol import styles_in
from stylegauge.metrics.protocol import UNNAMED
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.task import Task
from stylegauge.text.tokens import wording

if TYPE_CHECKING:
    from stylegauge.judges.examples.judge import ExamplesJudge


def with_examples(task: Task, options: AuditOptions) -> Task:
    """It says what the judge is to learn from, and names a style that has only references."""
    if options.judge is not None:
        return task
    if task.brief.examples:
        if len(set(task.sources)) < FEWEST_EXAMPLES:
            raise UserError(
                "The sources are what the judge compares the examples with, so --style-examples "
                f"needs at least {FEWEST_EXAMPLES} different ones."
            )
        return replace(task, learns_from="examples")
    targets = task.targets or [UNNAMED] * len(task.sources)
    rows = zip(targets, task.sources, task.references, strict=True)
    rewritten = {(style, source): texts[0] for style, source, texts in rows if texts}
    counts = Counter(style for style, _ in {(k[0], text) for k, text in rewritten.items()})
    if (
        min(counts[style] for style in set(targets)) < FEWEST_EXAMPLES
        or (options.chosen_axes and not options.needs_judge)
        or has_built_in_judge(targets, styles_in(task) or targets)
        or task.train is not None
    ):
        return task
    return replace(task, targets=targets, learns_from="references")


def judge_from_examples(task: Task) -> "ExamplesJudge":
    from stylegauge.judges.examples.judge import ExamplesJudge, Shown

    assert task.targets is not None and task.learns_from is not None
    rows = list(zip(task.sources, task.references, task.targets, folds_of(task), strict=True))
    if task.learns_from == "references":
        shown = [Shown(texts[0], style, True, fold) for _, texts, style, fold in rows if texts]
    else:
        # An example that is also a row's reference must not judge that row.
        folds = {wording(text): fold for _, texts, _, fold in rows for text in texts}
        examples = task.as_scored(task.brief.examples)
        shown = [Shown(text, task.targets[0], True, folds.get(wording(text))) for text in examples]
    is_crossed = any(each.fold is not None for each in shown)
    shown += [Shown(text, style, False, f if is_crossed else None) for text, _, style, f in rows]
    judge = ExamplesJudge(shown, task.learns_from)
    judge.keep_apart((text, fold) for _, texts, _, fold in rows for text in texts)
    return judge


def folds_of(task: Task) -> list[int]:
    """The rows of a passage share one. Those that teach the judge are dealt out first, in turn."""
    given = set(map(wording, task.brief.examples))

    def order() -> Iterator[tuple[bool, str, int]]:
        for texts, style, group in zip(
            task.references, task.targets or (), task.groups.tolist(), strict=True
        ):
            teaches = not given.isdisjoint(map(wording, texts)) if given else bool(texts)
            yield not teaches, style, group

    groups = dict.fromkeys(group for *_, group in sorted(order()))
    places = {group: place for place, group in enumerate(groups)}
    return [places[group] % FOLDS for group in task.groups.tolist()]
