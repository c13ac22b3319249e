"""Trivial systems that a real one must beat."""

from collections import Counter
from typing import TYPE_CHECKING

from stylegauge.core.bleu import is_unspaced
from stylegauge.core.tokens import cased_words, is_lettered
from stylegauge.studies.audit.task import Task

if TYPE_CHECKING:
    from stylegauge.builders.loading import Split

_KEYWORDS = 3


def floor_outputs(task: Task) -> dict[str, list[str]]:
    """Those of `copy`, `keywords` and `human` that the data allows."""
    floors = {"copy": task.sources}
    if task.train is not None and task.targets is not None:
        telling = telling_words(task.train)
        floors["keywords"] = [
            " ".join([source, *telling[target]])
            for source, target in zip(task.sources, task.targets, strict=True)
        ]
    if all(task.references):
        floors["human"] = [references[0] for references in task.references]
    return floors


def telling_words(train: "Split") -> dict[str, list[str]]:
    """Per style, the words whose rate in it most exceeds that outside it. No judge is asked."""
    counts: list[Counter[str]] = [Counter() for _ in train.styles]
    for text, label in zip(train.texts, train.labels, strict=True):
        counts[label].update(set(cased_words(text)))
    everywhere, rows = sum(counts, Counter()), Counter(train.labels)
    # Added to both rates, so that a word must be common as well as one-sided.
    smoothing = 0.002
    telling = {}
    for label, style in enumerate(train.styles):
        ratios = {
            word: (n / rows[label] + smoothing)
            / ((everywhere[word] - n) / (rows.total() - rows[label]) + smoothing)
            for word, n in sorted(counts[label].items())
            if is_lettered(word) and (len(word) > 1 or is_unspaced(word))
        }
        telling[style] = sorted(ratios, key=lambda word: -ratios[word])[:_KEYWORDS]
    return telling
