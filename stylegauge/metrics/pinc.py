"""Chen and Dolan's PINC (2011), which says how far an output is reworded."""

from collections.abc import Sequence

import numpy as np

from stylegauge.metrics.protocol import Metric, Rewrites

_ORDERS = 4


class Pinc(Metric):
    """The percentage of an output's n-grams that its source lacks, which nonsense raises too.

    It is Chen and Dolan's (2011), averaged over n from 1 to 4. A copy scores 0, and so does an
    empty output. A change of capitals counts as new wording without `--lowercase`. It has not been
    compared with people's ratings.
    """

    name, label = "pinc", "PINC"
    reads_typography = True
    places, bounds = 1, (0.0, 100.0)

    def score(self, rewrites: Rewrites) -> np.ndarray:
        scores = np.zeros((len(rewrites.runs), len(rewrites.sources)))
        for tokenizer, rows in rewrites.tokenisation.rows.items():
            tokens = rewrites.tokenisation.bleus[tokenizer].tokens
            for row in rows:
                source = tokens(rewrites.sources[row])
                scores[:, row] = [_pinc(source, tokens(run[row])) for run in rewrites.runs]
        return scores

    def signature(self, rewrites: Rewrites) -> str:
        case = "lc" if rewrites.tokenisation.lowercase else "mixed"
        bleus = rewrites.tokenisation.bleus.values()
        return " and ".join(f"orders:{_ORDERS}|case:{case}|tok:{bleu.tokenize}" for bleu in bleus)


def _pinc(source: Sequence[str], output: Sequence[str]) -> float:
    """A mean over the sizes of n-gram that the output has. An empty one has nothing new."""
    shares = [
        len(ngrams - _ngrams(source, size)) / len(ngrams)
        for size in range(1, _ORDERS + 1)
        if (ngrams := _ngrams(output, size))
    ]
    return 100 * sum(shares) / len(shares) if shares else 0.0


def _ngrams(tokens: Sequence[str], size: int) -> set[tuple[str, ...]]:
    return set(zip(*(tokens[start:] for start in range(size)), strict=False))
