"""The `robust` classifier."""

from dataclasses import dataclass

from stylegauge.trainers.classifiers.ngram import NgramLearner, NgramSettings
from stylegauge.trainers.classifiers.protocol import Classifier, Training
from stylegauge.trainers.settings import setting


@dataclass(frozen=True)
class RobustSettings(NgramSettings):
    """Those of `ngram`, with longer n-grams."""

    ngram_size: int = setting(3, "robust: the longest n-gram, in words.", least=1, most=3)


class RobustLearner(NgramLearner):
    """A linear model of word n-grams, trained with each row weighed by how little its topic gives
    its label away. No seed changes it."""

    name, Settings = "robust", RobustSettings

    def fit(self, training: Training) -> Classifier:
        from stylegauge.trainers.classifiers.robust.fitting import fit_robust

        return fit_robust(self.counts(training), training.train, training.validation)
