"""`stylegauge retrain`."""

from typing import Any

import stylegauge
from stylegauge.cli.options import flags_of
from stylegauge.cli.output import Json, print_results
from stylegauge.studies.retrain.command import RetrainRequest
from stylegauge.trainers import flags
from stylegauge.trainers.systems import SYSTEMS


@flags.with_settings(*SYSTEMS.values())
@flags_of(RetrainRequest)
def retrain(as_json: Json = False, **options: Any) -> None:
    print_results(stylegauge.retrain(**options), options["out"], as_json)
