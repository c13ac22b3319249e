"""`stylegauge rate`."""

from pathlib import Path
from typing import Any

import stylegauge
from stylegauge.cli.options import flags_of
from stylegauge.studies.ratings.command import RateRequest


@flags_of(RateRequest)
def rate(**options: Any) -> None:
    from stylegauge.studies.ratings.summary import summary

    print(summary(stylegauge.rate(**options), Path(options["out"])))
