"""`stylegauge.rate`, and its options."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from stylegauge.arguments import PathLike, Systems, expanded
from stylegauge.errors import UserError
from stylegauge.options import DATASET_HELP, option, switch, takes
from stylegauge.progress import log
from stylegauge.studies.audit.options import TestSetOptions

if TYPE_CHECKING:
    from stylegauge.studies.ratings.results import RateResults


@dataclass(kw_only=True)
class RateOptions(TestSetOptions):
    """All that decides the packets, beside the outputs."""

    heading = "The packets"

    sample: int = option("N", "How many sources have their rewrites rated.", 100, least=2)
    raters: int = option("N", "How many people divide those sources among them.", 3, least=1)
    shared: int | None = option(
        "N",
        "How many of the sources go to three raters, to measure agreement. [default: a fifth]",
        least=0,
    )
    human: bool = switch("Have the first reference rated too, as the system human.", True)
    examples: bool = switch("Show the raters three texts in each target style.", True)
    instructions: PathLike | None = option("FILE", "Your own words to the raters, as plain text.")
    keep_typography: bool = switch("Show capitals and spacing as written: they are the style.")
    ignore_checks: bool = switch("Write packets even of outputs that seem misaligned or wrapped.")
    seed: int = option("N", "For the sample and the order.", 0, least=0)

    def settle(self) -> None:
        super().settle()
        if self.shared and self.shared > self.sample:
            raise UserError(f"--shared can be at most --sample, which is {self.sample}.")
        if self.style_examples is not None and not self.examples:
            raise UserError("--no-examples would hide those of --style-examples. Give one of them.")
        if self.shared and self.raters == 1:
            raise UserError("One rater cannot share sources. Give more --raters, or no --shared.")


@dataclass
class RateRequest(RateOptions):
    """What `rate` reads, and where it writes."""

    usual = ("out", "sources", "to", "reference", "dataset", "sample", "raters")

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
