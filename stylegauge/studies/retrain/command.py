"""`stylegauge.retrain`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from stylegauge.arguments import Systems
from stylegauge.errors import UserError
from stylegauge.options import model_settings, option, takes
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.output import provenance
from stylegauge.studies.plan import Plan
from stylegauge.studies.returned import StudyResults
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.protocol import System

if TYPE_CHECKING:
    import pyarrow as pa

    from stylegauge.studies.audit.results import AuditResults
    from stylegauge.studies.plan import Progress


@dataclass(kw_only=True)
class RetrainRequest(Plan, AuditOptions):
    """What `retrain` takes beside the options of an audit and of any study."""

    heading = Plan.heading
    usual = ("out", "architecture", "seeds", "preset", "compare", "metric")

    config: str | None = option(
        "NAME", "The dataset's config, with two styles. [default: transfer]"
    )
    architecture: str | type[System] | Iterable[str | type[System]] | None = option(
        "NAME", f"{', '.join(SYSTEMS)}; repeat it. [default: the first four]", repeats=True
    )
    seeds: int = option("N", "Runs per architecture, or per prompt.", 5, least=1)
    compare: Systems | None = option(
        "[NAME=]PATH", "Other outputs to audit too; repeat it.", repeats=True
    )
    settings: dict[str, object] = model_settings(SYSTEMS.values)


@takes(RetrainRequest)
def retrain(request: RetrainRequest) -> "StudyResults | Progress":
    """Train each architecture `seeds` times, audit all runs, and return the audit's results.

    It takes every option of `audit`. `compare` adds other systems' outputs, and other keywords
    override the preset's settings. A shard or a dry run returns its progress, as in `overlap`.
    """
    from stylegauge.studies.audit import inputs
    from stylegauge.studies.audit.study import Audit
    from stylegauge.studies.retrain.study import RetrainStudy
    from stylegauge.trainers import processes

    with provenance() as complete:
        task = inputs.read_task(request, request.dataset, request.config)
        study = RetrainStudy(task, request)
        columns = inputs.named_columns(request)
        compared, with_gaps = request.compare, request.common_rows
        given, prompted = (
            inputs.read_runs(compared, task, columns, with_gaps) if compared else ({}, {})
        )
        common, others = inputs.on_common_rows(task, given)
        if taken := set(others) & set(study.architectures):
            raise UserError(f"{min(taken)} is an architecture's name. Give --compare NAME=PATH.")
        # Made now, so that a mistake in its options shows before the hours of training.
        if not (request.dry_run or request.shard) and processes.is_main():
            run_counts = {name: len(study.runs_of(name)) for name in study.architectures}
            run_counts |= {name: len(runs) for name, runs in others.items()}
            attacking = replace(request, attack=request.attack or request.judge != "none")
            audit = Audit(common, attacking, run_counts)

        def conclude() -> tuple["AuditResults", "pa.Table"]:
            _, outputs = inputs.on_common_rows(task, {**study.outputs(), **given})
            results, rows = audit.run(outputs, study.sharing_starts(), prompted | study.prompted())
            results["kind"], results["training"] = "retrain", study.describe()
            return results, rows()

        return study.carry_out(conclude, complete)
