"""The `masked` classifier, after Stamatatos's text distortion."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stylegauge.trainers.classifiers.ngram import NgramLearner, NgramSettings
from stylegauge.trainers.settings import setting

if TYPE_CHECKING:
    from stylegauge.trainers.classifiers.ngram.fitting import NgramCounts


@dataclass(frozen=True)
class MaskedSettings(NgramSettings):
    """Those of `ngram`, and how many words stay."""

    common_words: int = setting(100, "masked: how many of the commonest words it reads.", least=1)


class MaskedLearner(NgramLearner):
    """A linear SVM on TF-IDF weights of word n-grams, in which one mask replaces every word but
    the commonest of the training texts. Punctuation stays. No seed changes it."""

    name, Settings = "masked", MaskedSettings
    settings: MaskedSettings

    def expect(self, texts: Iterable[str]) -> None:
        """Nothing can be shared, as each training has its own commonest words."""

    def _count(self, texts: Iterable[str]) -> "NgramCounts":
        from stylegauge.trainers.classifiers.ngram.fitting import NgramCounts

        texts = list(texts)
        counts = NgramCounts(texts, NgramSettings(1, lowercase=self.settings.lowercase))
        words = [counts.words[key - 2] for key in counts.keys]
        uses = Counter[str]()
        for word, times in zip(words, counts.of(texts).sum(axis=0), strict=True):
            if any(map(str.isalnum, word)):
                uses[word.lower()] += int(times)
        masked = uses.keys() - dict(uses.most_common(self.settings.common_words))
        return NgramCounts(texts, self.settings, [w for w in words if w.lower() not in masked])
