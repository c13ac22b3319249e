"""Rules that stand in for pretrained models, for tests of what an audit does with their scores."""

import sys
import zlib
from itertools import cycle, pairwise
from types import SimpleNamespace

import numpy as np

from stylegauge.text.tokens import words
from tests.support import TONES

QUALITY_NAMES = ["quality", "quality_style", "quality_content", "quality_fluency"]
# Per scale, the words of its low end and of its high end.
_TELLING = {
    "informal": ({"lol", "u", "gonna"}, {"kindly", "grateful", "reasonable"}),
    "negative": ({*TONES["negative"], "terrible"}, {*TONES["positive"], "great"}),
    "toxic": ({"stupid"}, set()),
    "complex": ({"subsequently"}, set()),
}
_STYLE_WORDS = {word for ends in _TELLING.values() for end in ends for word in end}


def _log_odds(head, texts):
    """A text without a telling word is at the high end."""
    low, high = _TELLING[head._scale.low]
    return np.array([1.0 + 3 * sum((w in high) - (w in low) for w in words(t)) for t in texts])


def _summaries(kind, texts, _):
    """For the judge of examples: no head sees anything, and only short words name no subject."""
    if kind == "meaning":
        return [np.array([len(text) <= 6, len(text) > 6], float) for text in texts]
    return [np.array([len(text.split()) + 2, 0, 0, 0, 0, 0.0]) for text in texts]


def ease(source):
    """The quality of a perfect rewrite. It differs by source, so that a sample shows."""
    return 0.7 + 0.3 * zlib.crc32(source.encode()) / 2**32


def _aspects(source, output, has_style):
    before, after = (
        ["", *(word for word in words(text) if word not in _STYLE_WORDS), ""]
        for text in (source, output)
    )
    content = float(set(before) == set(after) and len(words(output)) - len(words(source)) < 3)
    fluency = float(set(pairwise(after)) <= set(pairwise(before)))
    style = float(has_style and len(words(output)) >= len(words(source)))
    return ease(source) * style * content * fluency, style, content, fluency


def _score_runs(_, judge, runs, sources, targets, languages, rows=None):
    """It accepts a rewrite that has the style, and only swaps the telling words for it."""
    scores = np.full((len(QUALITY_NAMES), len(runs), len(sources)), np.nan)
    for number, run in enumerate(runs):
        read = range(len(sources)) if rows is None else rows[number]
        for row, style in zip(read, judge([run[row] for row in read]), strict=True):
            scores[:, number, row] = _aspects(sources[row], run[row], style == targets[row])
    return as_scored(*scores)


def as_scored(*scores):
    """What `score_runs` gives: from the four scores as [run, row], or from one for them all."""
    by_name = dict(zip(QUALITY_NAMES, cycle(scores)))
    marks = np.full(scores[0].shape, None)
    return SimpleNamespace(scores=by_name, faults={}, marks=marks, kinds=["sentiment"])


def forget_the_quality_module():
    for name in [n for n in sys.modules if n.startswith("evaluate_modules.metrics.quality.")]:
        del sys.modules[name]


def use_stand_ins(patch, quality=True):
    """Gives a list that gains "quality" or "judge" whenever those models are loaded."""
    from stylegauge.judges.builtin import heads, judge
    from stylegauge.judges.examples import reading
    from stylegauge.metrics.quality import models, scorer

    loaded = []

    def load_models(*_):
        loaded.append("quality")
        return SimpleNamespace(swapped=[], names={}, revisions={})

    def open_encoder():
        loaded.append("judge")
        return SimpleNamespace(name="stand-in", revision=None)

    patch.setattr(judge, "open_encoder", open_encoder)
    patch.setattr(
        reading,
        "open_encoder",
        lambda: SimpleNamespace(**vars(open_encoder()), summaries=_summaries),
    )
    patch.setattr(heads.Head, "log_odds", _log_odds)
    if quality:
        patch.setattr(models, "Models", load_models)
        patch.setattr(scorer, "score_runs", _score_runs)
        # The `quality` module keeps the names that it imported, so each side imports it anew.
        forget_the_quality_module()
    return loaded
