"""The options of `rate`."""

from dataclasses import dataclass

from stylegauge.arguments import PathLike
from stylegauge.errors import UserError, whole_number
from stylegauge.options import option, switch
from stylegauge.studies.audit.options import TestSetOptions


@dataclass(kw_only=True)
class RateOptions(TestSetOptions):
    """Each field is a flag and a keyword."""

    sample: int = option("N", "How many sources have their rewrites rated.", 100)
    raters: int = option("N", "How many people divide those sources among them.", 3)
    shared: int | None = option(
        "N", "How many of the sources go to three raters, to measure agreement. [default: a fifth]"
    )
    human: bool = switch("Have the first reference rated too, as the system human.", True)
    examples: bool = switch("Show the raters three texts in each target style.", True)
    instructions: PathLike | None = option("FILE", "Your own words to the raters, as plain text.")
    keep_typography: bool = switch("Show capitals and spacing as written: they are the style.")
    ignore_checks: bool = switch("Write packets even of outputs that seem misaligned or wrapped.")
    seed: int = option("N", "For the sample and the order.", 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sample = whole_number("--sample", self.sample, least=2)
        self.raters = whole_number("--raters", self.raters, least=1)
        self.seed = whole_number("--seed", self.seed, least=0)
        if self.shared is not None and whole_number("--shared", self.shared, least=0) > self.sample:
            raise UserError(f"--shared can be at most --sample, which is {self.sample}.")
        if self.shared and self.raters == 1:
            raise UserError("One rater cannot share sources. Give more --raters, or no --shared.")
