"""The `adjusted` classifier."""

from stylegauge.trainers.classifiers.ngram import NgramLearner
from stylegauge.trainers.classifiers.protocol import Classifier, Training


class AdjustedLearner(NgramLearner):
    """A linear model of word n-grams, trained with the topic of each row so that it learns how the
    styles differ within a topic. It needs no topic to predict, and no seed changes it."""

    name, needs_topics = "adjusted", True

    def fit(self, training: Training) -> Classifier:
        from stylegauge.trainers.classifiers.adjusted.fitting import fit_adjusted

        return fit_adjusted(self.counts(training), training.train, training.validation)
