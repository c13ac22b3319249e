"""`stylegauge.retrain`."""

from collections.abc import Iterable
from typing import Any

from stylegauge.api.output import expanded
from stylegauge.arguments import (
    Classify,
    Pairs,
    PathLike,
    Systems,
    checked,
    listed,
    pairs,
)


@checked
def retrain(
    dataset: PathLike,
    out: PathLike,
    *,
    config: str | None = None,
    architecture: str | Iterable[str] | None = None,
    seeds: int = 5,
    preset: str = "cpu",
    split: str = "test",
    compare: Systems | None = None,
    judge: PathLike | Classify | None = None,
    label_map: Pairs = None,
    baseline: str | None = None,
    tokenize: str = "auto",
    lowercase: bool = False,
    fluency: bool = False,
    fluency_model: PathLike | None = None,
    shard: str | None = None,
    keep_models: bool = False,
    dry_run: bool = False,
    overwrite: bool = False,
    trust_remote_code: bool = False,
    **settings: Any,
) -> dict[str, Any]:
    """Train each architecture `seeds` times, audit all runs, and return the audit's results.

    `compare` adds other systems' outputs, as `audit` takes them. `settings` override the preset's.
    A shard or a dry run returns its progress, as in `overlap`.
    """
    from stylegauge.judges.choice import internal_classifier, load_judge
    from stylegauge.reports.folder import results_folder, write_results
    from stylegauge.studies.audit import inputs
    from stylegauge.studies.audit.study import Audit, AuditSettings
    from stylegauge.studies.audit.task import from_dataset
    from stylegauge.studies.retrain import RetrainStudy
    from stylegauge.studies.study import Plan
    from stylegauge.trainers import processes

    task = from_dataset(dataset, split, config)
    plan = Plan(seeds, keep_models, shard, dry_run, overwrite)
    study = RetrainStudy(task, listed(architecture), preset, settings, plan, expanded(out))
    others = inputs.read_outputs(compare, task, {}) if compare else {}
    labels = pairs("--label-map", "LABEL=STYLE", label_map) or None
    # Loaded now, so that a mistake in the audit's options shows before the hours of training.
    loaded, extras = None, {}
    if not (dry_run or shard) and processes.is_main():
        loaded = load_judge(judge, task, labels, trust_remote_code)
        extras = inputs.load_extras(fluency_model or fluency, False, trust_remote_code)
    of_audit = AuditSettings(baseline, tokenize, lowercase)
    audit = Audit(task, loaded, of_audit, extras)

    def conclude() -> tuple[dict[str, Any], Any]:
        attacker = internal_classifier(task) if loaded else None
        results, rows = audit.run(study.outputs() | others, {}, attacker, study.sharing_starts())
        return results | {"kind": "retrain", "training": study.describe()}, rows()

    return study.carry_out(
        results_folder, lambda folder: write_results(folder, *conclude(), study.record())
    )
