"""`stylegauge.overlap`, and its options."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stylegauge.arguments import expanded, listed
from stylegauge.options import TrustOption, model_settings, option, switch, takes
from stylegauge.studies.output import provenance
from stylegauge.studies.plan import Plan
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.choice import choose_learner, learners_with_flags
from stylegauge.trainers.settings import PROBE_EVERY

if TYPE_CHECKING:
    from stylegauge.files.folder import OutputFolder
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
    from stylegauge.builders.loading import Dataset
    from stylegauge.studies.folder import results_folder, write_results
    from stylegauge.studies.overlap.data import OverlapData
    from stylegauge.studies.overlap.study import OverlapStudy
    from stylegauge.studies.overlap.summary import overlap_results

    with provenance() as complete:
        data = OverlapData(Dataset(options.dataset), listed(options.k))
        learner = choose_learner(
            options.model, options.preset, options.settings, options.trust_remote_code
        )
        probe_every = options.probe_every
        if probe_every is None and options.probe:
            probe_every = PROBE_EVERY[options.preset]
        study = OverlapStudy(data, learner, probe_every, options, expanded(options.out))

        def conclude(folder: "OutputFolder") -> "OverlapResults":
            results, rows = overlap_results(study)
            return write_results(folder, complete(results), rows, study.record())

        return study.carry_out(results_folder, conclude)
