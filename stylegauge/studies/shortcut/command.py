"""`stylegauge.shortcut`."""

from typing import TYPE_CHECKING

from stylegauge.options import takes
from stylegauge.studies.output import results_writer
from stylegauge.studies.provenance import provenance
from stylegauge.studies.shortcut.options import ShortcutOptions

if TYPE_CHECKING:
    from stylegauge.studies.shortcut.results import ShortcutResults


@takes(ShortcutOptions)
def shortcut(options: ShortcutOptions) -> "ShortcutResults":
    """Test whether held-out predictions follow the topic, and return what `results.json` holds.

    `table` and `train` are each a file, a folder, a list of files or of dicts, a dict of lists, a
    DataFrame or a Dataset.
    `model` is a folder, a Hub id, a name such as "ngram" to train, a pipeline, a fitted estimator
    of texts, or a function from a list of texts to a label or {label: probability} for each.
    """
    from stylegauge.studies.shortcut.study import run_shortcut

    with provenance() as complete, results_writer(options.out, "shortcut") as write:
        results, rows = run_shortcut(options)
        write(complete(results), lambda: rows)
    return results
