"""The table of the remedies that `overlap` or `shortcut` tried."""

from collections.abc import Mapping
from typing import Any

from stylegauge.render.document import ReportTable
from stylegauge.render.numbers import p_value, spread, with_interval
from stylegauge.stats.remedies import Trial

_HEADERS = {
    "pull": "follow the topic (%)",
    "accuracy": "accuracy (%)",
    "balanced_accuracy": "balanced (%)",
}


def remedies_table(
    name: str,
    caption: str,
    first_column: str,
    outcomes: Mapping[str, Mapping[str, Any]],
    trials: Mapping[str, Trial],
    places: int,
) -> ReportTable:
    """A row for each of the `outcomes`, with its measures and, if it is a remedy, its trial."""
    measures = [key for key in _HEADERS if all(key in each for each in outcomes.values())]
    rows, records = [], []
    for classifier, outcome in outcomes.items():
        cells = [classifier, *(with_interval(outcome[key], 100, places) for key in measures)]
        record: dict[str, object] = {first_column: classifier}
        for key in measures:
            record |= spread(key, outcome[key])
        if trial := trials.get(classifier):
            cells += [with_interval(trial["gain"], 100, places), p_value(trial["p"])]
            cells.append("yes" if trial["helps"] else "no")
            record |= {**spread("gain", trial["gain"]), "p": trial["p"], "helps": trial["helps"]}
        else:
            cells += ["", "", ""]
            record |= {**spread("gain", None), "p": None, "helps": None}
        rows.append(cells)
        records.append(record)
    caption += (
        " The intervals are 95%. The gain is over your classifier, in points. Its one-sided p and "
        "“helps” allow for trying several."
    )
    if "pull" in measures:
        caption += " One that clearly follows the topic less, and is as accurate, helps too."
    header = [first_column, *(_HEADERS[key] for key in measures), "gain", "p", "helps"]
    return ReportTable(name, caption, header, rows, records, in_terminal=True)
