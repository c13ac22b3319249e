"""Has the output the target style, and is what carried the old style gone?"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from stylegauge.judges.builtin.heads import Head
from stylegauge.judges.builtin.styles import capitals_are_style, is_graded, scale_of
from stylegauge.judges.protocol import Judge
from stylegauge.metrics.quality.aspects import Evidence
from stylegauge.text.form import tidied
from stylegauge.text.tokens import wording, words

_SENTIMENTS = {"positive": 1, "pos": 1, "negative": -1, "neg": -1}
_OPPOSITES = (
    ("the food was great.", "the food was terrible."),
    ("i love this phone.", "i hate this phone."),
    ("it works perfectly.", "it does not work."),
    ("the service is excellent.", "the service is poor."),
    ("this is the best film of the year.", "this is the worst film of the year."),
    ("i would highly recommend it.", "i would not recommend it."),
)
_CLEAR_LEANING = 0.6
_CLAUSE_END = re.compile(r"[,.!?;:]+ | (?=but |and |however |though )")
_LEAD_IN = 2  # words before a copied stretch, where a negation would stand
_SLIGHT = 0.3  # a gain in log odds that a word more or less can give
_FULL_GAIN = 2.0  # that of a person's simplification, under the built-in judge
_SUREST = 0.001  # judges differ most in how sure they claim to be


def kind_of(judge: Judge, style: str) -> tuple[str, int]:
    """Which of `measures.KINDS` the style is, and its `sentiment_of`."""
    if kind := judge.kind_of_style(style):
        return kind, 0
    if is_graded(style):
        return "simple", 0
    if scale_of([style]) == "toxicity":
        return "detox", 0
    sign = sentiment_of(judge, style)
    return "sentiment" if sign else "other", sign


def sentiment_of(judge: Judge, style: str) -> int:
    """1 for praise, −1 for blame, or else 0: by its name, or by how the judge sees opposites.

    A change of sentiment should contradict its source, and a change of any other style should not.
    """
    if style.lower() in _SENTIMENTS:
        return _SENTIMENTS[style.lower()]
    praise, blame = (judge.probabilities(t, [style]).mean() for t in zip(*_OPPOSITES, strict=True))
    return int(np.sign(praise - blame)) if abs(praise - blame) > _CLEAR_LEANING else 0


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    bounded = np.clip(probabilities, _SUREST, 1 - _SUREST)
    return np.log(bounded / (1 - bounded))


def style_evidence(
    sources: Sequence[str], outputs: Sequence[str], target: str, judge: Judge
) -> Evidence:
    """The judge reads the whole output, each clause, and the parts that were left as they were."""

    def in_target(texts: Sequence[str]) -> np.ndarray:
        return judge.probabilities(texts, [target])[:, 0]

    def part_in_target(parts: Sequence[str]) -> np.ndarray:
        """As a plain sentence, where its capitals or an added "!" would sway the judge."""
        return in_target(list(map(_plain, parts)) if capitals_are_style([target]) else parts)

    if not (capitals_are_style([target]) or judge.reads_case):
        sources, outputs = ([text.lower() for text in side] for side in (sources, outputs))
    whole = in_target(outputs)
    stretches, kept, stretch_share, kept_share = zip(*map(_copied, sources, outputs), strict=True)
    clauses = [[part for part in _CLAUSE_END.split(text) if part] or [text] for text in outputs]
    starts = np.cumsum([0, *map(len, clauses)])[:-1]
    worst_clause = np.minimum.reduceat(part_in_target([c for row in clauses for c in row]), starts)
    old_stretch = _oldness(part_in_target(stretches))
    # "Please" before a request leaves the source whole, and yet no part of it reads as it did.
    old_part = np.maximum(old_stretch, _oldness(worst_clause))
    gain, towards_examples = np.zeros(len(sources)), {}
    if full_gain := judge.full_gain(target):
        # The subject is the same in a source and its rewrite, so it cancels in their difference.
        progress = (log_odds(whole) - log_odds(in_target(sources))) / full_gain
        arrival = 0 if judge.is_graded else 2 * log_odds(whole) / full_gain
        gain, towards_examples = _FULL_GAIN * progress, {"progress": np.maximum(progress, arrival)}
    elif is_graded(target):
        before, after = (in_target(list(map(_plain, texts))) for texts in (sources, outputs))
        gain = log_odds(after) - log_odds(before)
    only_adds = (np.array(stretch_share) == 1) | ((np.array(kept_share) == 1) & (gain < _SLIGHT))
    return towards_examples | {
        "gain": gain,
        "only_adds": only_adds,
        "source_lacks": 1 - in_target(sources),
        "judge": whole,
        "judge_odds": log_odds(whole),
        "worst_clause": worst_clause,
        "unchanged": np.array(list(map(wording, sources))) == list(map(wording, outputs)),
        "old_stretch": np.square(stretch_share) * old_stretch,
        "old_words": np.square(kept_share) * _oldness(part_in_target(kept)),
        "source_intact": (np.array(stretch_share) == 1) * old_part,
        "nothing_removed": (np.array(kept_share) == 1) * old_part,
    }


def opinions_left(
    sources: Sequence[str], outputs: Sequence[str], sign: int, sentiment: Head
) -> np.ndarray:
    """The log odds of the old sentiment, in the clearest clause that was left as it was.

    The built-in head is asked, as a judge of two styles takes a neutral clause for one of them.
    """

    def spaced(text: str) -> str:
        return f" {' '.join(words(text))} "

    kept = [
        [
            part
            for part in _CLAUSE_END.split(output)
            if words(part) and spaced(part) in spaced(source)
        ]
        for source, output in zip(sources, outputs, strict=True)
    ]
    clauses = sorted({part for parts in kept for part in parts})
    odds = dict(zip(clauses, -sign * sentiment.log_odds(clauses) if clauses else (), strict=True))
    return np.array([max(map(odds.__getitem__, parts), default=-np.inf) for parts in kept])


def _plain(text: str) -> str:
    return tidied(text.rstrip("!.,;: ") or text)


def _oldness(in_target: np.ndarray) -> np.ndarray:
    """0 for a text that has neither style, to which a rewrite may rightly just add."""
    return np.maximum(1 - 2 * in_target, 0)


def _copied(source: str, output: str) -> tuple[str, str, float, float]:
    """The longest copied stretch, all the words that were kept, and their shares of the source."""
    given, said = ([w for w in text.split() if words(w)] or [text] for text in (source, output))
    before, after = ([tuple(words(w)) for w in text] for text in (given, said))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    longest = matcher.find_longest_match()
    start = longest.b
    while start > max(0, longest.b - _LEAD_IN) and said[start - 1][-1].isalnum():
        start -= 1
    kept = [w for m in matcher.get_matching_blocks() for w in given[m.a : m.a + m.size]]
    stretch = " ".join(said[start : longest.b + longest.size]) or output
    return stretch, " ".join(kept) or output, longest.size / len(given), len(kept) / len(given)
