"""What `rate` returns, and records in its folder's manifest."""

from typing import TypedDict

from stylegauge.studies.audit.results import AuditWarning, TestSet


class PacketSize(TypedDict):
    """One rater's packet. Its `items` include its `checks`, and their fillers."""

    items: int
    checks: int


class Detectable(TypedDict):
    """The least true difference between two systems that four such studies in five will find.

    It is None where the sample is too small to find any.
    """

    success: float | None  # in the share of successes, from 0 to 1
    rating: float | None  # in a mean rating, on the scale of 1 to 5


class RateResults(TypedDict):
    """It holds no corpus text."""

    study: str  # a code that differs wherever raters would see a difference
    test: TestSet
    seed: int
    systems: dict[str, int]  # the number of runs of each
    sample: int
    shared: int
    outputs: int  # different ones
    raters: dict[str, PacketSize]
    detectable: Detectable
    levelled: list[str]  # the habits of typography that were removed from every text
    warnings: list[AuditWarning]
