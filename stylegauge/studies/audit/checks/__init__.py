"""The checks of an audit. Each file in the table declares one check, or a family of them."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, cast

from stylegauge.render.numbers import listed
from stylegauge.studies.audit.checks.protocol import Check, Finding, Severity
from stylegauge.studies.audit.results import AuditWarning

if TYPE_CHECKING:
    from stylegauge.studies.audit.evidence import Evidence, Texts

_FILES = (
    "axes",
    "outputs",
    "typography",
    "model_ratings",
    "prompts",
    "ratings",
    "judge",
    "coverage",
)


@cache
def all_checks() -> dict[str, Check]:
    """By code, with the gravest first."""
    modules = (import_module(f"{__name__}.{name}") for name in _FILES)
    checks = [each for m in modules for each in vars(m).values() if isinstance(each, Check)]
    by_code: dict[str, Check] = {}
    for check in sorted(checks, key=lambda each: -each.severity):
        if by_code.setdefault(check.code, check) is not check:
            raise ValueError(f"Two checks have the code {check.code}. Give one of them another.")
    return by_code


def check_of(code: str) -> Check:
    """A user's metric may warn under a code of its own."""
    unknown = Check(code, Severity.CAVEAT, f"a metric warns of {code}", advice="see --verbose")
    return all_checks().get(code) or unknown


def findings_in_texts(texts: "Texts") -> list[tuple[Check, Finding]]:
    """Those of the checks that need no score."""
    checks = (check for check in all_checks().values() if check.reads_texts_alone)
    return [(check, each) for check in checks for each in check.find(cast("Evidence", texts))]


def as_warnings(found: Iterable[tuple[Check, Finding]]) -> list[AuditWarning]:
    """The runs of a system in which the same was found share one warning."""
    runs_of: dict[tuple[str, str | None, str], list[str]] = {}
    for check, finding in found:
        runs = runs_of.setdefault((check.code, finding.system, check.message(finding)), [])
        runs += [str(finding.run)] if finding.run else []
    return [
        {
            "code": code,
            "system": system,
            "message": f"Run{'s' * (len(runs) > 1)} {listed(runs)}: {text}" if runs else text,
        }
        for (code, system, text), runs in runs_of.items()
    ]
