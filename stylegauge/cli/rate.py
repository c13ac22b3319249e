"""`stylegauge rate`."""

from pathlib import Path
from typing import Any

import stylegauge
from stylegauge.api.rate import RateRequest
from stylegauge.cli.options import flags_of


@flags_of(RateRequest)
def rate(**options: Any) -> None:
    from stylegauge.reports.rating.summary import summary

    print(summary(stylegauge.rate(**options), Path(options["out"])))
