"""Texts that show raters what a style's name means."""

from collections.abc import Sequence

import numpy as np

from stylegauge.studies.audit.style_samples import StyleSamples
from stylegauge.studies.audit.task import Task

_EXAMPLES, _MOST_TEXTS = 3, 3000
_SHORTEST, _LONGEST = 7, 200  # words


def style_examples(
    task: Task, targets: Sequence[str], sample: Sequence[int], random: np.random.Generator
) -> dict[str, list[str]]:
    """References of passages outside the sample, or else texts of the train split."""
    rated, examples = set(task.groups[list(sample)].tolist()), {}
    unrated = [
        row for row, group in enumerate(task.groups) if group not in rated and task.references[row]
    ]
    for style in sorted({targets[row] for row in sample}):
        rows = [row for row in unrated if targets[row] == style]
        inside, outside = [task.references[r][0] for r in rows], [task.sources[r] for r in rows]
        if len(inside) < _EXAMPLES and (train := task.train) is not None:
            styled = list(zip(train.texts, train.labels, strict=True))
            inside = [text for text, label in styled if train.styles[label] == style]
            outside = [text for text, label in styled if train.styles[label] != style]
        if min(len(inside), len(outside)) >= _EXAMPLES:
            examples[style] = _clearest(inside, outside, random)
    return examples


def _clearest(inside: list[str], outside: list[str], random: np.random.Generator) -> list[str]:
    """Many texts drawn at random hardly show their style, so each is the best of a large draw."""
    draws = (
        np.array_split(random.permutation(len(texts))[:_MOST_TEXTS], _EXAMPLES)
        for texts in (inside, outside)
    )
    clearest = (
        StyleSamples(
            [inside[n] for n in within] + [outside[n] for n in without],
            ["inside"] * len(within) + ["outside"] * len(without),
        ).typical("inside", _SHORTEST, _LONGEST)
        for within, without in zip(*draws, strict=True)
    )
    return list(dict.fromkeys(clearest))
