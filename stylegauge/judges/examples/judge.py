"""The judge of a style that the user shows, with the sources as the contrast."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from stylegauge.files.storage import fingerprint
from stylegauge.judges.examples import FOLDS, contrast
from stylegauge.judges.examples.reading import TRAITS, Reader
from stylegauge.judges.protocol import Judge, JudgeDescription, Learned, Origin
from stylegauge.progress import activity
from stylegauge.stats.sampling import seeded_sample
from stylegauge.text.normalisation import canonical
from stylegauge.text.tokens import wording, words

OTHER = "other"
WORDS = "words"  # beside the names of `TRAITS`
_MOST_TEXTS = 300  # of each side. More would cost time and change little
_MOST_CHARACTERS, _LONG_TEXTS = 200_000, 20  # so many are read however long they are
_LOWER_CASE = 0.95  # the share of texts without a capital that shows a corpus to have none
_CLEAR = 0.85  # the AUC below which single texts cannot be sorted, and only a gain counts
_SHOWN_WORDS, _LEAST_SHARE, _MAIN_SHARE = 8, 0.05, 0.5
# The kinds of style that `quality` knows, by the trait that rises.
_KINDS = {"toxicity": "detox", "simplicity": "simple"}


@dataclass(frozen=True)
class Shown:
    """A text that teaches the judge. One with a `fold` never teaches that fold's own judge."""

    text: str
    style: str  # the target style, which a source lacks
    is_example: bool
    fold: int | None = None


class _Style:
    """One target style's contrast, and one without each fold."""

    def __init__(self, reader: Reader, shown: Sequence[Shown]) -> None:
        shown = [each for side in (True, False) for each in _sample(shown, side)]
        read = reader([each.text for each in shown])
        self.vocabulary = reader.vocabulary(read.words)
        self._texts = texts = contrast.features_of(read, self.vocabulary)
        self._sides = sides = np.array([1 if each.is_example else -1 for each in shown])
        self.whole, folds = contrast.fit(texts, sides), np.array([each.fold for each in shown])
        is_crossed = any(each.fold is not None for each in shown)
        self.without = [
            contrast.fit(texts, sides * (folds != fold)) for fold in range(FOLDS * is_crossed)
        ] or [self.whole]

    def learned(self, origin: Origin) -> Learned:
        texts, sides, whole = self._texts, self._sides, self.whole
        held_out = contrast.held_out_log_odds(texts, sides)
        parts = zip([*(t.name for t in TRAITS), WORDS], whole.shares, whole.effects, strict=True)
        return {
            "origin": origin,
            "examples": int(np.sum(sides > 0)),
            "recognised": int(np.sum(held_out[sides > 0] > 0)),
            "auc": contrast.auc_of(held_out, sides),
            "p": contrast.chance_of_none(texts, sides),
            "responds_to": [
                {"trait": name, "share": float(share), "effect": float(effect)}
                for name, share, effect in sorted(parts, key=lambda part: -part[1])
                if share >= _LEAST_SHARE
            ],
            "words_for": self._telling(1),
            "words_against": self._telling(-1),
        }

    def _telling(self, side: int) -> list[str]:
        """A word of one text alone could give that text away."""
        has_word = (self._texts.pooling @ self._texts.has_word).toarray() > 0
        weights = side * self.whole.of_words * np.array([*self.vocabulary.values()])
        weights *= has_word[self._sides == side].sum(axis=0) > 1
        known = list(self.vocabulary)
        return [known[n] for n in np.argsort(-weights)[:_SHOWN_WORDS] if weights[n] > 0]


def _sample(shown: Sequence[Shown], is_example: bool) -> list[Shown]:
    """In an order that does not depend on that of the rows."""
    side = list({each.text: each for each in shown if each.is_example == is_example}.values())
    drawn = [side[row] for row in seeded_sample([each.text for each in side], _MOST_TEXTS)]
    fitting = np.cumsum([len(each.text) for each in drawn]) <= _MOST_CHARACTERS
    return drawn[: max(fitting.sum(), _LONG_TEXTS)]


class ExamplesJudge(Judge):
    """It weighs general traits of style, and the words that name no subject."""

    name = "learned from examples"

    def __init__(self, shown: Sequence[Shown], origin: Origin = "examples") -> None:
        styles = sorted({each.style for each in shown})
        self.labels = [*styles, *[OTHER if OTHER not in styles else "source"] * (len(styles) == 1)]
        sides = ([e.text for e in shown if e.is_example == side] for side in (True, False))
        # Where one side was put in lower case, capitals would tell the files apart, not the styles.
        self.reads_case = all(np.mean([t == t.lower() for t in s]) < _LOWER_CASE for s in sides)
        self._reader = Reader(self.reads_case)
        with activity("learning the style from its examples"):
            self._styles = {
                style: _Style(self._reader, [each for each in shown if each.style == style])
                for style in styles
            }
            self.learned = {style: each.learned(origin) for style, each in self._styles.items()}
        self.revision = self._reader.encoder.revision
        self.is_graded = min(each["auc"] for each in self.learned.values()) < _CLEAR
        self._hash = fingerprint([self._reader.hash, sorted(map(repr, shown))])
        self._folds: dict[str, int] = {}
        self._words_by_fold = [set[str]() for _ in range(FOLDS)]
        self.keep_apart((each.text, each.fold) for each in shown if each.fold is not None)
        super().__init__(styles)

    def keep_apart(self, texts: Iterable[tuple[str, int]]) -> None:
        for text, fold in texts:
            self._folds.setdefault(wording(canonical(text)), fold)
            self._words_by_fold[fold].update(words(text))

    def _fold_of(self, text: str) -> int:
        """A part of a row's text goes to the fold that has the most of its words."""
        if (fold := self._folds.get(wording(canonical(text)))) is not None:
            return fold
        said = set(words(text))
        return int(np.argmax([len(said & known) for known in self._words_by_fold]))

    def score(self, texts: list[str]) -> np.ndarray:
        read, folds = self._reader(texts), np.array(list(map(self._fold_of, texts)))
        odds = []
        for style in self._styles.values():
            features = contrast.features_of(read, style.vocabulary)
            by_fold = np.array([each.log_odds(features) for each in style.without])
            odds.append(by_fold[folds % len(by_fold), np.arange(len(texts))])
        if len(odds) == 1:
            return special.softmax(np.column_stack([odds[0], np.zeros(len(texts))]), axis=1)
        return special.softmax(np.column_stack(odds) / 2, axis=1)

    def full_gain(self, style: str) -> float:
        return self._styles[style].whole.gap

    def kind_of_style(self, style: str) -> str | None:
        rising = (e for e in self.learned[style]["responds_to"] if e["effect"] > 0)
        return next((_KINDS.get(e["trait"]) for e in rising if e["share"] > _MAIN_SHARE), None)

    @property
    def description(self) -> JudgeDescription:
        settings = {"encoder": self._reader.encoder.name, "reads_case": self.reads_case}
        return {**super().description, "hash": self._hash, "settings": settings}
