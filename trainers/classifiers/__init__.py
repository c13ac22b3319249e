"""The kinds of style classifier."""

from stylegauge.kinds import Kinds
from stylegauge.trainers.classifiers.protocol import Learner

# `--help` imports these modules for their settings, so each imports its libraries inside `fit`.
CLASSIFIERS = Kinds[type[Learner]](
    __name__,
    {
        "ngram": "ngram:NgramLearner",
        "robust": "ngram:RobustLearner",
        "adjusted": "ngram:AdjustedLearner",
        "characters": "ngram:CharactersLearner",
        "masked": "ngram:MaskedLearner",
    },
)
REMEDIES = ("adjusted", "robust", "masked", "characters")  # what advice tries, in this order
