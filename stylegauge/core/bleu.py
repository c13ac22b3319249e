"""sacrebleu's BLEU, computed on arrays. Stands alone, for the two BLEU metrics.

Statistics are kept per sentence and add up over a corpus, which makes resampling free:
[output length, reference length, matches of each order…, n-grams of each order…].
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU

OPTIONS = (
    "tokenize",
    "lowercase",
    "smooth_method",
    "smooth_value",
    "max_ngram_order",
    "effective_order",
    "trg_lang",
    "force",
)
BLOCK_ROWS = 2000
_BLOCK_PAIRS = 250_000
# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces, so each character stands for a word.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_NOTABLE_SHARE, _SAMPLED_TEXTS = 0.02, 2000


def _unspaced(texts: Sequence[str]) -> tuple[float, str]:
    """The share of texts that spaces do not cut into words, and a tokenizer for those."""
    sample = [text for text in texts[:: len(texts) // _SAMPLED_TEXTS + 1] if text]
    found = [
        letters
        for text in sample
        if not text.isascii() and text.count(" ") <= len(text) / 10
        if len(letters := "".join(re.findall(f"[{UNSPACED}]", text))) > len(text) / 3
    ]
    letters = "".join(found)
    is_han = sum(letter >= "\u3400" for letter in letters) >= 0.95 * len(letters)
    return len(found) / max(len(sample), 1), "zh" if is_han else "char"


def fitting_tokenizer(texts: Sequence[str]) -> str:
    share, tokenizer = _unspaced(texts)
    return tokenizer if share > 0.5 else "13a"


def script_problem(texts: Sequence[str], tokenize: str) -> str | None:
    share, fitting = _unspaced(texts)
    if share < _NOTABLE_SHARE or tokenize not in ("13a", "none", "intl", "zh"):
        return None
    if tokenize == fitting:
        return None
    return (
        f"{share:.0%} of the texts have no spaces, and the tokeniser {tokenize} does not cut them "
        f"into words, so their BLEU is near 0. They need {fitting}."
    )


def as_texts(name: str, values: Any) -> list[str]:
    if values is None or isinstance(values, str):
        raise ValueError(f"{name} must be a list with one string per row.")
    texts = list(values)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"{name}[{row}] is {text!r}, and must be a string.")
    return [str(text) for text in texts]


def as_references(values: Any) -> list[list[str]]:
    """A list per row. None and blanks are padding: sacrebleu would take a blank for a reference
    of length 0, which cancels the brevity penalty."""
    if values is None or isinstance(values, str):
        raise ValueError("references must be a list with the references of each row.")
    rows = []
    for row, given in enumerate(values):
        several = given if hasattr(given, "__iter__") and not isinstance(given, str) else [given]
        texts = as_texts(f"references[{row}]", (text for text in several if text is not None))
        rows.append([text for text in texts if text.strip()])
        if not rows[-1]:
            raise ValueError(f"references[{row}] holds no reference. Leave that row out.")
    return rows


def check_pairing(predictions: Sequence[Any], name: str, others: Sequence[Any]) -> None:
    if len(predictions) != len(others):
        hint = " Give one list per row, not one per reference." if name == "references" else ""
        raise ValueError(f"Got {len(predictions)} predictions and {len(others)} {name}.{hint}")
    if not predictions:
        raise ValueError("Got no rows.")


def _token_ids(texts: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
    """The tokens of all texts as numbers, and the text that each is in."""
    vocabulary: dict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(texts)), np.int64)
    return ids, np.repeat(np.arange(len(texts)), list(map(len, texts)))


def _ngram_ids(
    tokens: np.ndarray, text: np.ndarray, scope: np.ndarray, orders: int
) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """Per order: where n-grams start, an id that equal ones in a scope share, how many ids."""
    starts, ids = np.arange(len(tokens)), scope
    for extra in range(orders):
        fits = text[np.minimum(starts + extra, len(text) - 1)] == text[starts]
        fits &= starts + extra < len(text)
        starts = starts[fits]
        distinct, ids = np.unique(
            ids[fits] * len(tokens) + tokens[starts + extra], return_inverse=True
        )
        yield starts, ids, len(distinct)


def count_by_row(
    rows: Sequence[Sequence[Sequence[str]]], orders: int
) -> tuple[np.ndarray, Iterator[tuple[np.ndarray, np.ndarray]]]:
    """`rows` hold an output's tokens, then each reference's. Returns the lengths [row, slot], −1
    where there is no text, and per order the row of each n-gram and its counts [slot, n-gram]."""
    sizes = np.array([len(row) for row in rows])
    present = np.arange(sizes.max()) < sizes[:, None]
    row_of, slot_of = np.nonzero(present)
    texts = list(chain.from_iterable(rows))
    lengths = np.full(present.shape, -1)
    lengths[present] = list(map(len, texts))
    tokens, text = _token_ids(texts)

    def per_order() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for starts, ids, total in _ngram_ids(tokens, text, row_of[text], orders):
            owner = np.zeros(total, np.int64)
            owner[ids] = row_of[text[starts]]
            cells = slot_of[text[starts]] * total + ids
            slots = present.shape[1]
            yield owner, np.bincount(cells, minlength=slots * total).reshape(slots, total)

    return lengths, per_order()


class Bleu:
    """`options` are those of sacrebleu's BLEU."""

    def __init__(self, **options: Any) -> None:
        tokenize, smoothing = options.get("tokenize"), options.get("smooth_method", "exp")
        if tokenize is not None and tokenize not in BLEU.TOKENIZERS:
            raise ValueError(
                f"Unknown tokenizer {tokenize!r}. Choose from: {', '.join(BLEU.TOKENIZERS)}."
            )
        if smoothing not in BLEU.SMOOTH_DEFAULTS:
            raise ValueError(
                f"Unknown smooth_method {smoothing!r}. Choose from: "
                f"{', '.join(BLEU.SMOOTH_DEFAULTS)}."
            )
        try:
            self._settings = BLEU(**options)
        except (ImportError, RuntimeError, OSError) as error:  # it lacks a package
            raise ValueError(
                f"This tokenizer cannot be used: {' '.join(str(error).split())}"
            ) from None
        self.orders: int = self._settings.max_ngram_order
        self.tokenize: str = self._settings.tokenizer_signature

    def tokens(self, text: str) -> list[str]:
        cased = text.lower() if self._settings.lowercase else text
        return self._settings.tokenizer(cased.rstrip()).split()

    def signature(self, references: Sequence[Sequence[str]]) -> str:
        counts = {len(row) for row in references}
        self._settings.num_refs = counts.pop() if len(counts) == 1 else -1
        return str(self._settings.get_signature())

    def statistics(self, outputs: Sequence[str], references: Sequence[Sequence[str]]) -> np.ndarray:
        """[row, statistic]. A row with no reference is all zeros, and so counts for nothing."""
        result = np.zeros((len(outputs), 2 + 2 * self.orders))
        scored = [row for row, texts in enumerate(references) if texts]
        for start in range(0, len(scored), BLOCK_ROWS):
            rows = scored[start : start + BLOCK_ROWS]
            block = [[self.tokens(text) for text in (outputs[r], *references[r])] for r in rows]
            lengths, per_order = count_by_row(block, self.orders)
            own, theirs = lengths[:, :1], lengths[:, 1:]
            # The closest reference length; of two that are as close, the shorter.
            distance = np.where(theirs < 0, np.inf, 2 * abs(theirs - own) + (theirs > own))
            closest = np.take_along_axis(theirs, distance.argmin(axis=1)[:, None], axis=1)
            matches = [
                np.bincount(owner, np.minimum(counts[0], counts[1:].max(axis=0)), len(rows))
                for owner, counts in per_order
            ]
            totals = np.maximum(own - np.arange(self.orders), 0)
            result[rows] = np.column_stack([own, closest, *matches, totals])
        return result

    def score(self, statistics: np.ndarray) -> np.ndarray:
        """[..., statistic] → [...], from 0 to 100."""
        length, reference_length = statistics[..., 0], statistics[..., 1]
        matches, totals = np.split(statistics[..., 2:].astype(float), 2, axis=-1)
        any_match = matches.any(axis=-1)
        method, given = self._settings.smooth_method, self._settings.smooth_value
        value = (BLEU.SMOOTH_DEFAULTS[method] or 0) if given is None else given
        if method == "add-k":
            matches[..., 1:] += value
            totals[..., 1:] += value
        elif method == "exp":
            matches = np.where(matches == 0, 0.5 ** np.cumsum(matches == 0, axis=-1), matches)
        elif method == "floor":
            matches = np.where(matches == 0, value, matches)
        has_order = totals > 0
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.where(has_order, np.log(matches / totals), 0).sum(axis=-1)
            brevity = np.minimum(1 - reference_length / length, 0)
            scores = 100 * np.exp(brevity + logs / has_order.sum(axis=-1))
        defined = any_match & (self._settings.effective_order | has_order.all(axis=-1))
        return np.where(defined, scores, 0.0)

    def all_pairs(self, outputs: Sequence[str], sources: Sequence[str]) -> Iterator[np.ndarray]:
        """Every output scored against every source, as blocks of [source, output]."""
        from scipy import sparse

        texts = [self.tokens(text) for text in (*outputs, *sources)]
        lengths, first_source = np.array(list(map(len, texts))), len(outputs)
        tokens, text = _token_ids(texts)
        features = []
        for starts, ids, total in _ngram_ids(tokens, text, np.zeros_like(tokens), self.orders):
            # With the second "the" as a feature of its own, a product gives clipped matches.
            cells = np.sort(text[starts] * total + ids)
            repeat = np.arange(len(cells)) - np.searchsorted(cells, cells)
            rows, ngrams = np.divmod(cells, max(total, 1))
            distinct, columns = np.unique(repeat * total + ngrams, return_inverse=True)
            matrix = sparse.csr_array(
                (np.ones(len(rows)), (rows, columns)), (len(texts), len(distinct))
            )
            features.append((matrix, matrix[:first_source].T.tocsr()))
        own = lengths[:first_source]
        step = max(1, _BLOCK_PAIRS // len(outputs))
        for start in range(first_source, len(texts), step):
            block = slice(start, start + step)
            matches = [(matrix[block] @ of_outputs).toarray() for matrix, of_outputs in features]
            totals = [np.maximum(own - extra, 0) for extra in range(self.orders)]
            pairs = np.broadcast_arrays(own, lengths[block, None], *matches, *totals)
            # Rounding keeps float noise from deciding between equal scores.
            yield self.score(np.moveaxis(np.array(pairs), 0, -1)).round(9)


def compute(
    name: str, outputs: Sequence[str], references: Sequence[Sequence[str]], inputs: dict[str, Any]
) -> dict[str, Any]:
    """A BLEU metric's result. `inputs` may hold other metrics' too, under evaluate.combine."""
    options = {key: inputs[key] for key in OPTIONS if inputs.get(key) is not None}
    if "use_effective_order" in inputs:  # its name in sacrebleu.corpus_bleu
        options["effective_order"] = inputs["use_effective_order"]
    _reject_misspelt(inputs)
    average = inputs.get("average", "corpus")
    if average not in ("corpus", "sentence"):
        raise ValueError(f"Unknown average {average!r}. Choose from: corpus, sentence.")
    bleu = Bleu(**{"effective_order": average == "sentence"} | options)
    if problem := script_problem(outputs, bleu.tokenize):
        warnings.warn(f"{problem} Give tokenize=.", stacklevel=2)
    statistics = bleu.statistics(outputs, references)
    if average == "corpus":
        return {
            name: float(bleu.score(statistics.sum(axis=0))),
            f"{name}_signature": bleu.signature(references),
        }
    signature = bleu.signature(references) + "|average:sentence"
    return {name: float(bleu.score(statistics).mean()), f"{name}_signature": signature}


def _reject_misspelt(inputs: dict[str, Any]) -> None:
    from difflib import get_close_matches

    known = (*OPTIONS, "use_effective_order", "average")
    for key in set(inputs) - {*known, "sources"}:
        if meant := get_close_matches(key, known, 1, 0.65):
            raise ValueError(f"Unknown option {key!r}. Did you mean {meant[0]!r}?")
