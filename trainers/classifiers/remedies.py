"""Trying the quick classifiers that may take less of a shortcut, so that advice is measured."""

from collections.abc import Collection, Sequence

import numpy as np

from stylegauge.builders.loading import Split
from stylegauge.errors import UserError
from stylegauge.progress import log
from stylegauge.trainers.classifiers import CLASSIFIERS, REMEDIES
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import Training
from stylegauge.trainers.classifiers.strata import shares_a_topic


def try_remedies(
    train: Split, texts: Sequence[str], without: Collection[str] = ()
) -> dict[str, np.ndarray]:
    """Fit each remedy that applies on `train`, with its default settings, and predict `texts`.

    The labels index `train.styles`, and the names are in the order of `REMEDIES`. Left out are
    those in `without`, those that need topics where no topic of `train` holds two labels, and any
    that refuses the data.
    """
    predictions = {}
    for name in REMEDIES:
        if name in without or (CLASSIFIERS[name].needs_topics and not shares_a_topic(train)):
            continue
        training = Training.quick(train)
        try:
            classifier = choose_learner(name, "cpu", {}, trust_remote_code=False).fit(training)
        except UserError as error:
            log.info(f"{name} was not tried. {error}")
        else:
            predictions[name] = np.asarray(classifier.predict(texts))
    return predictions
