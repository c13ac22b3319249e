"""`stylegauge overlap`."""

from typing import Any

import stylegauge
from stylegauge.cli.options import flags_of
from stylegauge.cli.output import Json, print_results
from stylegauge.studies.overlap.options import OverlapOptions
from stylegauge.trainers.flags import with_settings
from stylegauge.trainers.settings import NgramSettings, TransformerSettings


@with_settings(NgramSettings, TransformerSettings)
@flags_of(OverlapOptions)
def overlap(as_json: Json = False, **options: Any) -> None:
    """Has a classifier learned style, or content?"""
    print_results(stylegauge.overlap(**options), options["out"], as_json)
