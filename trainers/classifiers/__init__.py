"""The kinds of style classifier."""

from stylegauge.core.kinds import Kinds
from stylegauge.trainers.classifiers.protocol import Learner

# `--help` imports these modules for their settings, so each imports its libraries inside `fit`.
CLASSIFIERS = Kinds[type[Learner]](
    __name__,
    {
        "ngram": "ngram:NgramLearner",
        "robust": "robust:RobustLearner",
    },
)
REMEDY = "robust"  # what `overlap` tries where a model takes the shortcut
