"""`stylegauge shortcut`."""

from typing import Any

import stylegauge
from stylegauge.cli.options import flags_of
from stylegauge.cli.output import Json, print_results
from stylegauge.studies.shortcut.options import ShortcutOptions


@flags_of(ShortcutOptions)
def shortcut(as_json: Json = False, **options: Any) -> None:
    print_results(stylegauge.shortcut(**options), options["out"], as_json)
