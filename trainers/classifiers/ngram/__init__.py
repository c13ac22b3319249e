"""The `ngram` classifier."""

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

    ngram_size: int = setting(2, "ngram: the longest n-gram, in words.", least=1, most=3)
    min_texts: int = setting(2, "ngram: an n-gram must be in this many training texts.", least=1)
    svm_c: float = setting(1.0, "ngram: the SVM's C; smaller is smoother.", above=0)
    lowercase: bool = setting(False, "ngram: ignore case.")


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
