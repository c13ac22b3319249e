"""`stylegauge.overlap`, and its options."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stylegauge.options import TrustOption, model_settings, option, switch, takes
from stylegauge.studies.output import provenance
from stylegauge.studies.plan import Plan
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.choice import learners_with_flags

if TYPE_CHECKING:
    from stylegauge.studies.overlap.results import OverlapResults
    from stylegauge.studies.plan import Progress


@dataclass(kw_only=True)
class OverlapOptions(Plan, TrustOption):
    """What to study, and how."""

    heading, usual = "What to measure", ("out", "model", "k", "seeds")

    model: object = option(
        "MODEL", f"What to train: {', '.join(CLASSIFIERS)}, or a pretrained model.", "ngram"
    )
    k: int | Iterable[int] | None = option(
        "K", "A number of styles; repeat it. [default: all]", repeats=True
    )
    folds: int | None = option(
        "N", "Cross-validate where the test split is too small; 0 for never. [default: 5]", least=0
    )
    probe: bool = switch("Measure the content left in the hidden layer.")
    probe_every: int | None = option(
        "N", "Epochs between probes; 0 for first and last. [cpu: 2; paper: 5]", least=0
    )
    settings: dict[str, object] = model_settings(learners_with_flags)


@takes(OverlapOptions)
def overlap(options: OverlapOptions) -> "OverlapResults | Progress":
    """Run the content overlap study into `out`, and return what `results.json` holds.

    `model` is a name such as "ngram", a pretrained model, or a scikit-learn style estimator.
    `settings` override the preset's. Finished runs in `out` are reused. A shard or a dry run writes
    no results, and returns {"kind": "progress", "runs": how many, "to_do": the names left}.
    """
    from stylegauge.studies.overlap.study import OverlapStudy
    from stylegauge.studies.overlap.summary import overlap_results

    with provenance() as complete:
        study = OverlapStudy(options)
        return study.carry_out(lambda: overlap_results(study), complete)
