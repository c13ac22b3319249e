"""`stylegauge.shortcut`."""

from typing import Any

from stylegauge.api.output import results_writer
from stylegauge.arguments import (
    Pairs,
    PathLike,
    checked,
    pairs,
)


@checked
def shortcut(
    table: Any,
    *,
    text: str | None = None,
    label: str | None = None,
    prediction: str | None = None,
    topic: str | None = None,
    topics: int | None = None,
    id: str | None = None,
    label_map: Pairs = None,
    seed: int = 0,
    out: PathLike | None = None,
) -> dict[str, Any]:
    """Test whether held-out predictions follow the topic, and return what `results.json` holds.

    `table` is a file, a list of dicts, a dict of lists, a DataFrame or a Dataset.
    """
    from stylegauge.studies.shortcut.study import Columns, run_shortcut

    columns = Columns(text, label, prediction, topic, id)
    renamed = pairs("--label-map", "OLD=LABEL", label_map)
    with results_writer(out, "shortcut") as write:
        results, rows = run_shortcut(table, columns, renamed, topics, seed)
        write(results, lambda: rows)
    return results
