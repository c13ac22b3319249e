"""`stylegauge audit`."""

from typing import Any

import stylegauge
from stylegauge.cli.options import flags_of
from stylegauge.cli.output import Json, print_results
from stylegauge.studies.audit.command import AuditRequest


@flags_of(AuditRequest)
def audit(as_json: Json = False, **options: Any) -> None:
    print_results(stylegauge.audit(**options), options["out"], as_json)
