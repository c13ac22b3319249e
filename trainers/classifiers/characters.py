"""The `characters` classifier, the usual baseline of authorship attribution."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stylegauge.trainers.classifiers.ngram import NgramLearner, NgramSettings
from stylegauge.trainers.settings import setting

if TYPE_CHECKING:
    from stylegauge.trainers.classifiers.ngram.fitting import NgramCounts


@dataclass(frozen=True)
class CharactersSettings(NgramSettings):
    """Those of `ngram`, with the field's usual trigrams."""

    ngram_size: int = setting(3, "characters: the longest n-gram, in characters.", least=1, most=3)


class CharactersLearner(NgramLearner):
    """A linear SVM on TF-IDF weights of character n-grams, spaces and punctuation included. No
    seed changes it."""

    name, Settings = "characters", CharactersSettings

    def _count(self, texts: Iterable[str]) -> "NgramCounts":
        from stylegauge.trainers.classifiers.ngram.fitting import NgramCounts
        from stylegauge.trainers.words import CHARACTER_TOKEN

        return NgramCounts(texts, self.settings, token=CHARACTER_TOKEN)
