"""`stylegauge overlap`."""

from typing import Any

import stylegauge
from stylegauge.cli.options import flags_of
from stylegauge.cli.output import Json, print_results
from stylegauge.studies.overlap.options import OverlapOptions
from stylegauge.trainers.classifiers.choice import learners_with_flags
from stylegauge.trainers.flags import with_settings


@with_settings(*learners_with_flags())
@flags_of(OverlapOptions)
def overlap(as_json: Json = False, **options: Any) -> None:
    print_results(stylegauge.overlap(**options), options["out"], as_json)
