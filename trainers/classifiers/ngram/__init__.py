"""The linear classifiers of n-grams: `ngram`, and the four that take less of a shortcut."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stylegauge.trainers.classifiers.protocol import Classifier, Learner, Training, pipeline_usage
from stylegauge.trainers.settings import setting

if TYPE_CHECKING:
    from stylegauge.trainers.classifiers.ngram.fitting import NgramCounts


@dataclass(frozen=True)
class NgramSettings:
    """Which n-grams are counted, and how closely the model fits them."""

    ngram_size: int = setting(2, "The longest n-gram, in words or characters.", least=1, most=3)
    min_texts: int = setting(2, "An n-gram must be in this many training texts.", least=1)
    svm_c: float = setting(1.0, "The SVM's C; smaller is smoother.", above=0)
    lowercase: bool = setting(False, "Ignore case.")


class NgramLearner(Learner):
    """A linear SVM on TF-IDF weights of word n-grams. Its problem is convex, so every seed gives
    this model. Its scores are the SVM's margins, scaled to fit the validation split where there
    was one."""

    name, Settings, usage = "ngram", NgramSettings, pipeline_usage()
    uses_seed, is_quick = False, True
    settings: NgramSettings
    _expected: "NgramCounts | None" = None

    def expect(self, texts: Iterable[str]) -> None:
        self._expected = self._count(texts)

    def counts(self, training: Training) -> "NgramCounts":
        """The n-grams of the training's texts, which a study counts once for all its runs."""
        return self._expected or self._count(training.train.texts)

    def _count(self, texts: Iterable[str]) -> "NgramCounts":
        from stylegauge.trainers.classifiers.ngram.fitting import NgramCounts

        return NgramCounts(texts, self.settings)

    def fit(self, training: Training) -> Classifier:
        from stylegauge.trainers.classifiers.ngram.fitting import NgramClassifier

        return NgramClassifier.fit(self.counts(training), training.train, training.validation)


class AdjustedLearner(NgramLearner):
    """A linear model of word n-grams, trained with the topic of each row so that it learns how the
    styles differ within a topic. It needs no topic to predict, and no seed changes it."""

    name, needs_topics = "adjusted", True

    def conditions(self) -> dict[str, object]:
        # So that no study mixes its runs with those of release 0.2.0's method.
        return super().conditions() | {"method": 2}

    def fit(self, training: Training) -> Classifier:
        from stylegauge.trainers.classifiers.ngram.adjusted import fit_adjusted

        return fit_adjusted(self.counts(training), training.train, training.validation)


@dataclass(frozen=True)
class RobustSettings(NgramSettings):
    """Those of `ngram`, with longer n-grams."""

    ngram_size: int = setting(3, "The longest n-gram, in words.", least=1, most=3)


class RobustLearner(NgramLearner):
    """A linear model of word n-grams, trained with each row weighed by how little its topic gives
    its label away. No seed changes it."""

    name, Settings = "robust", RobustSettings

    def fit(self, training: Training) -> Classifier:
        from stylegauge.trainers.classifiers.ngram.robust import fit_robust

        return fit_robust(self.counts(training), training.train, training.validation)


@dataclass(frozen=True)
class MaskedSettings(NgramSettings):
    """Those of `ngram`, and how many words stay."""

    common_words: int = setting(100, "How many of the commonest words it reads.", least=1)


class MaskedLearner(NgramLearner):
    """A linear SVM on TF-IDF weights of word n-grams, in which one mask replaces every word but
    the commonest of the training texts. Punctuation stays. No seed changes it."""

    name, Settings = "masked", MaskedSettings
    settings: MaskedSettings

    def expect(self, texts: Iterable[str]) -> None:
        """Nothing can be shared, as each training has its own commonest words."""

    def _count(self, texts: Iterable[str]) -> "NgramCounts":
        from stylegauge.trainers.classifiers.ngram.fitting import masked_counts

        return masked_counts(list(texts), self.settings, self.settings.common_words)


@dataclass(frozen=True)
class CharactersSettings(NgramSettings):
    """Those of `ngram`, with the field's usual trigrams."""

    ngram_size: int = setting(3, "The longest n-gram, in characters.", least=1, most=3)


class CharactersLearner(NgramLearner):
    """A linear SVM on TF-IDF weights of character n-grams, spaces and punctuation included. No
    seed changes it."""

    name, Settings = "characters", CharactersSettings

    def _count(self, texts: Iterable[str]) -> "NgramCounts":
        from stylegauge.trainers.classifiers.ngram.fitting import NgramCounts
        from stylegauge.trainers.words import CHARACTER_TOKEN

        return NgramCounts(texts, self.settings, token=CHARACTER_TOKEN)
