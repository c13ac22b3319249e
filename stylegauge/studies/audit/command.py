"""`stylegauge.audit`."""

from dataclasses import KW_ONLY, dataclass

from stylegauge.arguments import PathLike, Systems
from stylegauge.options import DATASET_HELP, option, takes
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.output import provenance, results_writer
from stylegauge.studies.returned import StudyResults


@dataclass
class AuditRequest(AuditOptions):
    """What `audit` takes beside the options that it shares with `retrain`."""

    usual = (
        "sources",
        "to",
        "style_examples",
        "reference",
        "dataset",
        "judge",
        "metric",
        "baseline",
        "out",
        "verbose",
    )

    systems: Systems = option(
        "[NAME=]PATH...",
        "A run is a file of lines, a table, or a folder whose files are joined in name order. A "
        "name given several times, or a quoted glob, is several runs of one system.",
        ...,
        repeats=True,
        is_argument=True,
    )
    _: KW_ONLY
    dataset: PathLike | None = option("DATASET", DATASET_HELP)
    out: PathLike | None = option("DIR", "Write the results and the report there.")


@takes(AuditRequest)
def audit(request: AuditRequest) -> StudyResults:
    """Audit style transfer systems, and return what `results.json` holds.

    `systems` maps a name to a path, a glob, a list of outputs, or a list of runs (each a `Path`
    or a list of outputs), or is a table with a column per system. `reference` is a list of
    streams, each with a line per source. `judge` may be a function from texts to styles, and
    `metric` may hold a `Metric` of your own. `score` maps a metric's name to numbers in the shape
    of `systems`.
    """
    from stylegauge.studies.audit import inputs
    from stylegauge.studies.audit.study import Audit

    with provenance() as complete:
        request.check_a_metric_uses_the_server()
        task, outputs, prompted = inputs.read_test_and_outputs(
            request, request.dataset, request.systems
        )
        with results_writer(request.out, "audit") as write:
            run_counts = {name: len(runs) for name, runs in outputs.items()}
            results, rows = Audit(task, request, run_counts).run(outputs, prompted=prompted)
            write(complete(results), rows)
        return StudyResults(results, rows, request.verbose)
