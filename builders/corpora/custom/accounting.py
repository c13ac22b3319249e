"""What became of each text that was read."""

from collections.abc import Sequence

from stylegauge.builders.corpora.custom.corpus import Content

_REASONS = {
    "unpicked": "have a label that --style leaves out",
    "repeated": "repeat another text of their content and style",
    "incomplete": "are of contents that lack a style",
    "identical": "are of contents that read the same in all styles",
    "not_first": "are not the first text of their content and style",
}


def count_texts(contents: Sequence[Content]) -> int:
    return sum(len(texts) for content in contents for texts in content.texts)


def left_out_of_chunks(read: int, unpicked: int, merged: Sequence[Content]) -> dict[str, int]:
    """Of the texts that were `read`, how many no chunk holds, by reason."""
    counts = dict.fromkeys(_REASONS, 0)
    counts |= {"unpicked": unpicked, "repeated": read - unpicked - count_texts(merged)}
    for content in merged:
        size = sum(map(len, content.texts))
        if not all(content.texts):
            counts["incomplete"] += size
        elif len({texts[0] for texts in content.texts}) == 1:
            counts["identical"] += size
        else:
            counts["not_first"] += size - len(content.texts)
    return counts


def in_words(read: int, left_out: dict[str, int]) -> str:
    """For the warning and the card."""
    reasons = "; ".join(f"{n:,} {_REASONS[reason]}" for reason, n in left_out.items() if n)
    used = f"The chunks hold {read - sum(left_out.values()):,} of the {read:,} texts."
    if left_out["not_first"]:
        reasons += " (`transfer` keeps those of its target styles as references)"
    return f"{used} Of the rest, {reasons}." if reasons else used
