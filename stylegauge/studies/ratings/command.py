"""`stylegauge.rate`."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from stylegauge.arguments import PathLike, Systems, expanded
from stylegauge.errors import UserError
from stylegauge.options import DATASET_HELP, option, takes
from stylegauge.progress import log
from stylegauge.studies.ratings.options import RateOptions

if TYPE_CHECKING:
    from stylegauge.studies.ratings.results import RateResults


@dataclass
class RateRequest(RateOptions):
    """What `rate` reads, and where it writes."""

    systems: Systems = option(
        "[NAME=]PATH...",
        "Each system's outputs, as for audit. Its runs are spread over the sample.",
        ...,
        repeats=True,
        is_argument=True,
    )
    _: KW_ONLY
    dataset: PathLike | None = option("DATASET", DATASET_HELP)
    out: PathLike = option("DIR", "Write the packets and their key there.", ...)


@takes(RateRequest)
def rate(request: RateRequest) -> "RateResults":
    """Write a blind packet of outputs for each rater, and return the design of the study.

    `systems` and the test set are given as to `audit`, whose `ratings` takes the packets back.
    """
    from stylegauge.files.text import decode, read_bytes
    from stylegauge.studies.audit.inputs import read_test_and_outputs
    from stylegauge.studies.ratings.packets import write_packets
    from stylegauge.studies.ratings.screening import described
    from stylegauge.studies.ratings.study import design

    notes = ""
    if request.instructions is not None:
        path = expanded(request.instructions)
        notes = decode(read_bytes(path), str(path)).strip()
        if not notes:
            raise UserError(f"{path} is empty. Write in it, or leave out --instructions.")
    task, outputs, _ = read_test_and_outputs(request, request.dataset, request.systems)
    study = design(task, outputs, notes, request)
    results = write_packets(expanded(request.out), study)
    for warning in results["warnings"]:
        log.warning(described(warning))
    return results
