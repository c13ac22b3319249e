"""The audit's checks of the outputs, run before people spend hours on them."""

from collections.abc import Collection, Mapping

from stylegauge.errors import UserError
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.checks import as_warnings, check_of, findings_in_texts
from stylegauge.studies.audit.checks.protocol import Severity
from stylegauge.studies.audit.evidence import Texts
from stylegauge.studies.audit.results import AuditWarning
from stylegauge.studies.audit.task import Task
from stylegauge.text.escaping import printable


def screen(
    task: Task, runs_of: Mapping[str, Runs], systems: Collection[str], ignore_checks: bool
) -> list[AuditWarning]:
    """Refuses what would void the ratings. `runs_of` has the `systems` and the human rewrite."""
    texts = Texts(task=task, outputs=runs_of, by_people=runs_of.keys() - set(systems))
    found = as_warnings(findings_in_texts(texts))
    wasteful = [w for w in found if w["system"] and check_of(w["code"]).severity == Severity.ALARM]
    if wasteful and not ignore_checks:
        raise UserError(
            "No packet was written, because these texts would waste the raters' time or give a "
            "system away.\n"
            + "".join(f"  {described(each)}\n" for each in wasteful)
            + "Correct the files. If the texts are as you mean them, give --ignore-checks."
        )
    return found


def described(warning: AuditWarning) -> str:
    system = warning["system"]
    return printable(f"{system}: {warning['message']}" if system else warning["message"])
