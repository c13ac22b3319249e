"""A classifier's answer for a long text, from its answers for the text's windows."""

from collections.abc import Sequence

import numpy as np

from stylegauge.inference.windows import Window, weighted_mean
from stylegauge.judges.builtin.styles import built_in_name, scale_of
from stylegauge.judges.protocol import Judge


def of_whole_text(
    judge: Judge, rows: Sequence[np.ndarray], windows: Sequence[Window]
) -> np.ndarray:
    """The mean by tokens, except for what a text has if any part has it, such as an insult."""
    if len(rows) == 1:
        return rows[0]
    labels, styles = judge.labels or [], judge.styles or []
    if len(styles) == 2 and {scale_of([style]) for style in styles} - {None} == {"toxicity"}:
        order = {"non-toxic": -1, "toxic": 1}
        civil = min(styles, key=lambda style: order.get(built_in_name(style), 0))
        by_style = (judge.reading.by_style(dict(zip(labels, row, strict=True))) for row in rows)
        return rows[int(np.argmin([chances[civil] for chances in by_style]))]
    if judge.multi_label and len(labels) > 1:
        return np.max(rows, axis=0)
    return weighted_mean(rows, windows)
