"""The audit's checks of the outputs, run before people spend hours on them."""

from collections.abc import Collection, Mapping

from stylegauge.errors import UserError
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.checks import run_warnings
from stylegauge.studies.audit.results import AuditWarning
from stylegauge.studies.audit.task import Task
from stylegauge.text.escaping import printable

_WASTEFUL = ("misaligned", "wrapped")


def screen(
    task: Task, runs_of: Mapping[str, Runs], systems: Collection[str], ignore_checks: bool
) -> list[AuditWarning]:
    """Refuses what would void the ratings. `runs_of` has the `systems` and the human rewrite."""
    found, wasteful = _audit_checks(task, runs_of, systems)
    if wasteful and not ignore_checks:
        raise UserError(
            "No packet was written, because these texts would waste the raters' time or give a "
            "system away.\n"
            + "".join(f"  {described(each)}\n" for each in wasteful)
            + "Correct the files. If the texts are as you mean them, give --ignore-checks."
        )
    return found


def _audit_checks(
    task: Task, runs_of: Mapping[str, Runs], systems: Collection[str]
) -> tuple[list[AuditWarning], list[AuditWarning]]:
    """All that they find, and the part of it that would void the ratings."""
    # Typography is left out, since the packets level it.
    found = [
        each
        for each in run_warnings(runs_of, task, lowercase=False, normalise=True)
        if each["code"] != "equals_references" or each["system"] in systems
    ]
    return found, [each for each in found if each["code"] in _WASTEFUL and each["system"]]


def described(warning: AuditWarning) -> str:
    system = warning["system"]
    return printable(f"{system}: {warning['message']}" if system else warning["message"])
