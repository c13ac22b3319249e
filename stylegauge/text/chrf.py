"""sacrebleu's chrF at its defaults, as statistics that add up over sentences."""

from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import CHRF

from stylegauge.text.bleu import BLOCK_ROWS, count_by_row

_ORDERS, _BETA = CHRF.CHAR_ORDER, CHRF.BETA


def statistics(
    outputs: Sequence[str], references: Sequence[Sequence[str]], lowercase: bool
) -> np.ndarray:
    """[row, (output n-grams, reference n-grams, matches) × order], of the best reference."""
    result = np.zeros((len(outputs), 3 * _ORDERS))
    scored = [row for row, texts in enumerate(references) if texts]
    for start in range(0, len(scored), BLOCK_ROWS):
        rows = scored[start : start + BLOCK_ROWS]
        texts = [
            "".join((text.lower() if lowercase else text).split())
            for row in rows
            for text in (outputs[row], *references[row])
        ]
        letters = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<i4")
        sizes = np.array([1 + len(references[row]) for row in rows])
        lengths, per_order = count_by_row(letters, np.array(list(map(len, texts))), sizes, _ORDERS)
        matches = [
            [np.bincount(owner, np.minimum(counts[0], other), len(rows)) for other in counts[1:]]
            for owner, counts in per_order
        ]
        totals = np.maximum(lengths[..., None] - np.arange(_ORDERS), 0)  # [row, slot, order]
        # An order that the reference lacks is not counted.
        of_output = totals[:, :1] * (totals[:, 1:] > 0)
        candidates = np.concatenate([of_output, totals[:, 1:], np.transpose(matches)], axis=-1)
        best = np.where(lengths[:, 1:] < 0, -1, score(candidates)).argmax(axis=1)
        result[rows] = candidates[np.arange(len(rows)), best]
    return result


def score(statistics: np.ndarray) -> np.ndarray:
    of_output, of_reference, matches = np.split(statistics, 3, axis=-1)
    orders = np.maximum(((of_output > 0) & (of_reference > 0)).sum(axis=-1), 1)
    precision = (matches / np.maximum(of_output, 1)).sum(axis=-1) / orders
    recall = (matches / np.maximum(of_reference, 1)).sum(axis=-1) / orders
    weighted = np.maximum(_BETA**2 * precision + recall, 1e-300)
    return 100 * ((1 + _BETA**2) * precision * recall / weighted)


def signature(references: Sequence[Sequence[str]], lowercase: bool) -> str:
    settings, counts = CHRF(lowercase=lowercase), {len(row) for row in references}
    settings.num_refs = counts.pop() if len(counts) == 1 else -1
    return str(settings.get_signature())
