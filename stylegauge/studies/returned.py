"""What a study returns in Python: the dict of its results, which can also show itself."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from stylegauge.errors import UserError
from stylegauge.keywords import in_keywords
from stylegauge.render.document import Document
from stylegauge.text.escaping import printable

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from stylegauge.studies.documents import Results

Rows: TypeAlias = "pa.Table | Callable[[], pa.Table] | None"
_SWITCHES = ("verbose", "normalise", "random_sample", "common_rows")  # those that verdicts name


class StudyResults(dict[str, Any]):
    """All that `results.json` holds, with a `summary`, a `table` and the `rows`.

    `summary` is the verdict with its caveats, as a string. `table` is the main table and `rows` is
    `rows.parquet`, both as DataFrames. An audit's rows have `system`, `run`, `row`, `source`,
    `output`, `target_style`, `judged_style`, a column per metric and per fault, and the `marks` of
    where a fault stands. Those of `overlap` have `k`, `seed`, `train_alpha`, `eval_alpha`,
    `chunk_id`, `text`, `label`, `prediction` and `correct`. Those of `shortcut` have `text`,
    `topic`, `label`, `prediction`, `correct`, `against_majority` and any `score`.
    """

    def __init__(
        self,
        results: Mapping[str, Any],
        rows: Rows = None,
        is_verbose: bool = False,
        columns: Sequence[str] = (),
    ) -> None:
        super().__init__(results)
        self._rows, self._is_verbose, self._columns = rows, is_verbose, columns

    @property
    def summary(self) -> str:
        """The verdict, and a line for each caveat. After `verbose=True`, every finding too."""
        from stylegauge.render.terminal import to_text

        document = self.document()
        lines = [*map(str, document.verdict), *(f"- {each}" for each in document.caveats)]
        text = to_text(document, True) if self._is_verbose else "\n".join(map(printable, lines))
        return in_keywords(text, _SWITCHES)

    @property
    def table(self) -> "pd.DataFrame":
        """The main table, unrounded. An audit's has a row per system, and every metric."""
        import pandas as pd

        main = self._document(None, self.get("metrics", self._columns)).main_table
        assert main is not None
        frame = pd.DataFrame(main.records)
        return frame.set_index(list(frame.columns[: 1 + (self["kind"] == "joined")]))

    @property
    def rows(self) -> "pd.DataFrame":
        """What `rows.parquet` holds: a row per text and system, with the text."""
        if (rows := self._arrow()) is None:
            raise UserError("These results have no rows. Read the rows.parquet of their study.")
        return rows.to_pandas()

    def document(self) -> Document:
        """Without quotations. Only `shortcut` needs its rows for that, to name its topics."""
        return self._document(self._arrow() if self["kind"] == "shortcut" else None, self._columns)

    def _document(self, rows: "pa.Table | None", columns: Sequence[str]) -> Document:
        from stylegauge.studies.documents import to_document

        return to_document(cast("Results", self), rows, columns)

    def _arrow(self) -> "pa.Table | None":
        if callable(self._rows):
            self._rows = self._rows()
        return self._rows

    def __repr__(self) -> str:
        document = self.document()
        leads = " ".join(each.lead for each in document.verdict)
        about = textwrap.shorten(printable(f"{document.subtitle}. {leads}"), 300)
        return f"<stylegauge {self['kind']}: {about} See .summary, .table, .rows and .keys()>"

    def _repr_html_(self) -> str:
        from stylegauge.render.page import to_notebook

        return to_notebook(self.document().reworded(lambda text: in_keywords(text, _SWITCHES)))
