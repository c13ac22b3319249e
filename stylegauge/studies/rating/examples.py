"""Texts that show raters what a style's name means."""

from collections.abc import Sequence

import numpy as np

from stylegauge.studies.audit.task import Task

_EXAMPLES = 3


def style_examples(
    task: Task, targets: Sequence[str], sample: Sequence[int], random: np.random.Generator
) -> dict[str, list[str]]:
    """References of passages outside the sample, or else texts of the train split."""
    rated = set(task.groups[list(sample)].tolist())
    texts: dict[str, list[str]] = {style: [] for style in sorted({targets[row] for row in sample})}
    for group, target, references in zip(task.groups, targets, task.references, strict=True):
        if target in texts and group not in rated:
            texts[target] += references[:1]
    lacking = {style for style, found in texts.items() if len(found) < _EXAMPLES}
    if lacking and (train := task.train) is not None:
        for text, label in zip(train.texts, train.labels, strict=True):
            if train.styles[label] in lacking:
                texts[train.styles[label]].append(text)
    return {
        style: [found[index] for index in random.permutation(len(found))[:_EXAMPLES]]
        for style, found in texts.items()
        if found
    }
