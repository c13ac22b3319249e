"""`stylegauge.overlap`."""

from typing import TYPE_CHECKING

from stylegauge.arguments import expanded, listed
from stylegauge.errors import whole_number
from stylegauge.options import takes
from stylegauge.studies.overlap.options import OverlapOptions
from stylegauge.studies.provenance import provenance

if TYPE_CHECKING:
    from stylegauge.files.folder import OutputFolder
    from stylegauge.studies.overlap.results import OverlapResults
    from stylegauge.studies.plan import Progress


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
    from stylegauge.trainers.classifiers.choice import choose_learner
    from stylegauge.trainers.settings import PROBE_EVERY

    with provenance() as complete:
        data = OverlapData(Dataset(options.dataset), listed(options.k))
        learner = choose_learner(
            options.model, options.preset, options.settings, options.trust_remote_code
        )
        probe_every = options.probe_every
        if probe_every is not None:
            probe_every = whole_number("--probe-every", probe_every, least=0)
        elif options.probe:
            probe_every = PROBE_EVERY.get(options.preset, 0)
        study = OverlapStudy(data, learner, probe_every, options, expanded(options.out))

        def conclude(folder: "OutputFolder") -> "OverlapResults":
            results, rows = overlap_results(study)
            return write_results(folder, complete(results), rows, study.record())

        return study.carry_out(results_folder, conclude)
