"""`stylegauge.overlap`, and its options."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from stylegauge.options import TrustOption, model_settings, option, switch, takes
from stylegauge.progress import log
from stylegauge.studies.output import provenance
from stylegauge.studies.plan import Plan
from stylegauge.studies.returned import StudyResults
from stylegauge.studies.shortcut.command import shortcut
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.choice import learners_with_flags

if TYPE_CHECKING:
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
def overlap(options: OverlapOptions) -> "StudyResults | Progress":
    """Run the content overlap study into `out`, and return what `results.json` holds.

    `model` is a name such as "ngram", a pretrained model, or a scikit-learn style estimator.
    `settings` override the preset's. Finished runs in `out` are reused. A shard or a dry run writes
    no results, and returns {"kind": "progress", "runs": how many, "to_do": the names left}.
    Labelled data with too little overlap for a grid of α gets the results of `shortcut`.
    """
    from stylegauge.studies.overlap.study import OverlapStudy
    from stylegauge.studies.overlap.summary import overlap_results

    if _is_for_shortcut(options):
        log.info(
            "This dataset has no configs with a chosen overlap. So `stylegauge shortcut` tests the "
            "model on the overlap that the data has."
        )
        return shortcut(**_for_shortcut(options))
    with provenance() as complete:
        study = OverlapStudy(options)
        return study.carry_out(lambda: overlap_results(study), complete)


def _for_shortcut(options: OverlapOptions) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("dataset", "out", "model", "verbose")}


def _is_for_shortcut(options: OverlapOptions) -> bool:
    """Real authors share too few topics for a grid. Any further option would be lost there."""
    from stylegauge.builders.loading import Dataset

    is_quick = isinstance(options.model, str) and options.model in CLASSIFIERS
    if not is_quick or options != OverlapOptions(**_for_shortcut(options)):
        return False
    dataset = Dataset(options.dataset)
    has_one_topic = dataset.manifest.get("topics", {}).get("count") == 1
    return "labelled" in dataset.configs and not (dataset.cells or has_one_topic)
