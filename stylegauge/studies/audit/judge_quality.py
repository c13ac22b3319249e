"""How far the judge can be trusted on this test set."""

from collections.abc import Iterator

import numpy as np

from stylegauge.judges.builtin.styles import capitals_are_style
from stylegauge.judges.choice import Judge
from stylegauge.stats.intervals import Estimate, clustered_share
from stylegauge.studies.audit.results import JudgeQuality, direction_in_words
from stylegauge.studies.audit.task import Task
from stylegauge.text.form import tidied
from stylegauge.text.tokens import without_case_and_punctuation

_WEAK = 0.8
_SURFACE_LOSS = 0.1


def judge_quality(judge: Judge, task: Task) -> JudgeQuality:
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
    return {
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


def _source_styles(judge: Judge, task: Task, targets: list[str]) -> list[str] | None:
    """Where they are not given, a judge of two styles implies them: each is not its target."""
    if task.source_styles:
        return task.source_styles
    labels = set(judge.styles or [])
    if len(labels) != 2 or task.sources_have_neither_style:
        return None
    return [min(labels - {target}) for target in targets]


def judge_problems(quality: JudgeQuality, task: Task) -> Iterator[tuple[str, str]]:
    """The code and the message of each warning."""
    if quality["accuracy"] is None or quality.get("is_graded"):
        return
    accuracy = quality["accuracy"]["value"]
    missed = [
        f"{estimate['value']:.0%} {direction_in_words(direction)}"
        for direction, estimate in quality["accuracy_on_rewrites"].items()
        if estimate["value"] < _WEAK
    ]
    if accuracy < _WEAK and quality.get("is_built_in") and task.source_styles is None:
        # Nothing says that the sources lack the style, so the judge may well be right.
        yield (
            "sources_have_style",
            f"To the judge, {1 - accuracy:.0%} of the sources have the target style before they "
            "are rewritten. On those, a system can succeed by changing little.",
        )
    elif accuracy < _WEAK:
        hint = " Check the label map and the target styles." if accuracy < 0.5 else ""
        yield (
            "weak_judge",
            f"The judge is right on only {accuracy:.0%} of the {quality['tested_on']}.{hint}",
        )
    elif missed:
        yield (
            "weak_judge",
            f"The judge is right on {accuracy:.0%} of the {quality['tested_on']}, but of the human "
            f"rewrites it accepts only {', and '.join(missed)}. A system that uses the words that "
            "this judge knows can outscore people.",
        )
    changes = {
        "without capitals and punctuation": quality["accuracy_stripped"],
        "once capitals, spacing and a final stop are tidied": quality["accuracy_tidied"],
    }
    falls = [
        f"to {estimate['value']:.0%} {change}"
        for change, estimate in changes.items()
        if estimate and accuracy - estimate["value"] > _SURFACE_LOSS
    ]
    if falls and not capitals_are_style(task.targets or ()):
        yield (
            "judge_reads_surface",
            f"The judge's accuracy falls from {accuracy:.0%} {', and '.join(falls)}. A system can "
            "sway it without changing a word.",
        )
