"""The options of `overlap`, for the function and the command."""

from collections.abc import Iterable
from dataclasses import dataclass

from stylegauge.options import option, switch
from stylegauge.studies.plan import Plan
from stylegauge.trainers.classifiers import CLASSIFIERS


@dataclass(kw_only=True)
class OverlapOptions(Plan):
    """What to study, and how."""

    model: object = option("|".join([*CLASSIFIERS, "MODEL"]), "The classifier to train.", "ngram")
    k: int | Iterable[int] | None = option(
        "K", "A number of styles; repeat it. [default: all]", repeats=True
    )
    folds: int | None = option(
        "N", "Cross-validate where the test split is too small; 0 for never. [default: 5]"
    )
    probe: bool = switch("Measure the content left in the hidden layer.")
    probe_every: int | None = option(
        "N", "Epochs between probes; 0 for first and last. [cpu: 2; paper: 5]"
    )
    trust_remote_code: bool = switch("Let a model run the code that it comes with.")
