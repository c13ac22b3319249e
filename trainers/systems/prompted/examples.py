"""The examples that stand before a prompt. They come from the train split alone."""

import random
from typing import TYPE_CHECKING

from stylegauge.errors import UserError

if TYPE_CHECKING:
    from stylegauge.builders.loading import Pair, Split


def draw_examples(train: "Split", count: int, seed: str) -> dict[str, str]:
    """Per target style, the words that open its requests: rewrites where the split has enough
    of them, and else texts in that style."""
    openings, pairs = {}, train.pairs()
    for label, style in enumerate(train.styles):
        kind, pool = "rewrites into", _rewrites(pairs, style)
        if len(pool) < count:
            rows = zip(train.texts, train.labels, strict=True)
            texts = dict.fromkeys(text for text, its_label in rows if its_label == label)
            kind, pool = "texts in", [f"Example: {text}" for text in texts]
        if len(pool) < count:
            raise UserError(
                f"The train split has too few texts in the style {style} for --examples {count}. "
                f"Give at most {len(pool):,}."
            )
        drawn = random.Random(f"{seed} {style}").sample(pool, count)
        openings[style] = "\n\n".join([f"Examples of {kind} the style {style}:", *drawn, ""])
    return openings


def _rewrites(pairs: list["Pair"], style: str) -> list[str]:
    """One for each text: its first."""
    firsts = {pair.text: pair.rewrite for pair in pairs[::-1] if pair.target_style == style}
    return [f"Text: {text}\nRewrite: {rewrite}" for text, rewrite in firsts.items()]
