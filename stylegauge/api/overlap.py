"""`stylegauge.overlap`."""

from collections.abc import Iterable
from typing import Any

from stylegauge.api.output import expanded
from stylegauge.arguments import (
    PathLike,
    checked,
    listed,
)
from stylegauge.core.errors import whole_number


@checked
def overlap(
    dataset: PathLike,
    out: PathLike,
    *,
    model: Any = "ngram",
    k: int | Iterable[int] | None = None,
    seeds: int = 3,
    preset: str = "cpu",
    probe: bool = False,
    probe_every: int | None = None,
    shard: str | None = None,
    keep_models: bool = False,
    dry_run: bool = False,
    overwrite: bool = False,
    trust_remote_code: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Run the content overlap study into `out`, and return what `results.json` holds.

    `model` is "ngram", "robust", a pretrained model, or a scikit-learn style estimator of texts.
    `settings` override the preset's. Finished runs in `out` are reused. A shard or a dry run writes
    no results, and returns {"kind": "progress", "runs": how many, "to_do": the names left}.
    """
    from stylegauge.builders.loading import Dataset
    from stylegauge.reports.folder import results_folder, write_results
    from stylegauge.studies.overlap.data import OverlapData
    from stylegauge.studies.overlap.results import overlap_results
    from stylegauge.studies.overlap.study import OverlapStudy
    from stylegauge.studies.study import Plan
    from stylegauge.trainers.classifiers.choice import choose_learner
    from stylegauge.trainers.settings import PROBE_EVERY

    data = OverlapData(Dataset(dataset), listed(k))
    learner = choose_learner(model, preset, settings, trust_remote_code)
    if probe_every is not None:
        probe_every = whole_number("--probe-every", probe_every, least=0)
    elif probe:
        probe_every = PROBE_EVERY.get(preset, 0)
    plan = Plan(seeds, keep_models, shard, dry_run, overwrite)
    study = OverlapStudy(data, learner, probe_every, plan, expanded(out))
    return study.carry_out(
        results_folder,
        lambda folder: write_results(folder, *overlap_results(study), study.record()),
    )
