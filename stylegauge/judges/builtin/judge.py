"""The judge of the built-in styles."""

from collections.abc import Iterable

import numpy as np

from stylegauge.errors import UserError
from stylegauge.judges.builtin.heads import Head, open_encoder, shipped_weights
from stylegauge.judges.builtin.styles import SCALES, TARGETS, built_in_name, scale_of
from stylegauge.judges.labels import LabelMap
from stylegauge.judges.protocol import Judge, JudgeDescription


class BuiltInJudge(Judge):
    """The styles choose its head."""

    is_built_in = True

    def __init__(self, styles: Iterable[str], label_map: LabelMap = None) -> None:
        styles = sorted(set(styles))
        if label_map:  # quality and the floors also go by the style's name
            raise UserError(
                "A built-in judge takes no label map. Leave that out, and call the target style "
                f"one of: {', '.join(TARGETS)}."
            )
        if (name := scale_of(styles)) is None:
            raise UserError(
                f"No built-in judge tells apart {', '.join(map(repr, styles))}. The built-in "
                f"styles are {', '.join(TARGETS)}, and one judge knows a style and its opposite. "
                "Give a classifier as the judge."
            )
        scale, encoder = SCALES[name], open_encoder()
        spelt = {built_in_name(style): style for style in styles}
        self.labels = [spelt.get(label, label) for label in (scale.low, scale.high)]
        self.name, self.revision = f"built-in {name}", encoder.revision
        self.is_graded, self.has_middle = scale.is_graded, scale.has_middle
        self._head, self._encoder = Head(name, encoder, shipped_weights(name)), encoder
        super().__init__(styles)

    def score(self, texts: list[str]) -> np.ndarray:
        high = np.exp(-np.logaddexp(0, -self._head.log_odds(texts)))
        return np.column_stack([1 - high, high])

    @property
    def description(self) -> JudgeDescription:
        settings: dict[str, object] = {"encoder": self._encoder.name}
        return {**super().description, "hash": self._head.hash, "settings": settings}
