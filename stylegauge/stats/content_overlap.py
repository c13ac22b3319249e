"""Content overlap α = 1 − I(C;S) / H(S). Stands alone, for the `content_overlap` metric."""

import math
import numbers
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence


def as_names(name: str, values: Iterable[object]) -> list[str]:
    """Ids or labels as strings. A missing one would silently become a group of its own."""
    if isinstance(values, str):
        raise ValueError(f"{name} must be a list with one value per row, not one string.")
    names = []
    for row, raw in enumerate(values):
        value = raw.item() if hasattr(raw, "item") else raw
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if not isinstance(value, str | numbers.Integral):
            raise ValueError(f"{name}[{row}] is {value!r}, and must be a string or an integer.")
        names.append(str(value))
    return names


def check_lengths(content_ids: Sequence[object], labels: Sequence[object]) -> None:
    if len(content_ids) != len(labels):
        raise ValueError(f"Got {len(content_ids)} content_ids and {len(labels)} labels.")


def content_overlap(
    content_ids: Sequence[Hashable], labels: Sequence[Hashable]
) -> dict[str, float]:
    """α, with the two entropies behind it in bits."""
    check_lengths(content_ids, labels)
    rows = len(labels)
    per_label, per_content = Counter(labels), Counter(content_ids)
    if len(per_label) < 2:
        raise ValueError(f"α needs at least two different labels, and got {list(per_label)}.")
    label_entropy = math.fsum(n * math.log2(rows / n) for n in per_label.values()) / rows
    joint = Counter(zip(content_ids, labels, strict=True))
    conditional = math.fsum(n * math.log2(per_content[c] / n) for (c, _), n in joint.items()) / rows
    return {
        "content_overlap": min(conditional / label_entropy, 1.0),
        "mutual_information": max(label_entropy - conditional, 0.0),
        "label_entropy": label_entropy,
    }
