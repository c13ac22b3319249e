"""sacrebleu's BLEU, computed on arrays. Stands alone, for the two BLEU metrics.

Statistics are kept per sentence and add up over a corpus, which makes resampling free:
[output length, reference length, matches of each order…, n-grams of each order…].
"""

import re
import unicodedata
import warnings
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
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
BLOCK_ROWS = 500  # whose arrays stay in the processor's cache
_BETWEEN_TEXTS = "\0"
_BLOCK_PAIRS = 250_000
# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces, so each character stands for a word.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_NOTABLE_SHARE, _SAMPLED_TEXTS = 0.02, 2000


def is_unspaced(text: str) -> bool:
    return not text.isascii() and len(re.findall(f"[{UNSPACED}]", text)) > len(text) / 3


def _unspaced(texts: Sequence[str]) -> tuple[float, str]:
    """The share of texts that spaces do not cut into words, and a tokenizer for those."""
    sample = [text for text in texts[:: len(texts) // _SAMPLED_TEXTS + 1] if text]
    unspaced = [text for text in sample if is_unspaced(text) and text.count(" ") <= len(text) / 10]
    letters = re.findall(f"[{UNSPACED}]", "".join(unspaced))
    is_han = sum(letter >= "\u3400" for letter in letters) >= 0.95 * len(letters)
    return len(unspaced) / max(len(sample), 1), "zh" if is_han else "char"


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


def as_texts(name: str, values: Iterable[object] | None) -> list[str]:
    if values is None or isinstance(values, str):
        raise ValueError(f"{name} must be a list with one string per row.")
    texts = list(values)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"{name}[{row}] is {text!r}, and must be a string.")
    # Unicode calls é the same text, whether it is one character or two.
    return [unicodedata.normalize("NFC", str(text)) for text in texts]


def as_references(values: Iterable[object] | None) -> list[list[str]]:
    """A list per row. None and blanks are padding: sacrebleu would take a blank for a reference
    of length 0, which cancels the brevity penalty."""
    if values is None or isinstance(values, str):
        raise ValueError("references must be a list with the references of each row.")
    rows = []
    for row, cell in enumerate(values):
        several = cell if isinstance(cell, Iterable) and not isinstance(cell, str) else [cell]
        texts = as_texts(f"references[{row}]", (text for text in several if text is not None))
        rows.append([text for text in texts if text.strip()])
        if not rows[-1]:
            raise ValueError(f"references[{row}] holds no reference. Leave that row out.")
    return rows


def check_pairing(predictions: Sequence[object], name: str, others: Sequence[object]) -> None:
    if len(predictions) != len(others):
        hint = " Give one list per row, not one per reference." if name == "references" else ""
        raise ValueError(f"Got {len(predictions)} predictions and {len(others)} {name}.{hint}")
    if not predictions:
        raise ValueError("Got no rows.")


def numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """np.unique's values and inverse. Sorting keys with their place attached beats an argsort."""
    bits = len(keys).bit_length()
    if not len(keys) or int(keys.max()).bit_length() + bits > 62:
        return np.unique(keys, return_inverse=True)
    packed = keys << bits | np.arange(len(keys))
    packed.sort()
    values, inverse = packed >> bits, np.empty_like(keys)
    is_new = np.concatenate([[True], values[1:] != values[:-1]])
    inverse[packed & ((1 << bits) - 1)] = is_new.cumsum() - 1
    return values[is_new], inverse


def _longer(
    starts: np.ndarray, ids: np.ndarray, total: int, text: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Two n-grams that start side by side in one text make an (n + 1)-gram: its start and key."""
    first = np.flatnonzero(np.diff(starts + text[starts]) == 1)
    return starts[first], ids[first] * total + ids[first + 1]


def count_by_row(
    tokens: np.ndarray, lengths: np.ndarray, sizes: np.ndarray, orders: int
) -> tuple[np.ndarray, Iterator[tuple[np.ndarray, np.ndarray]]]:
    """`tokens` are those of texts of these `lengths`. A row has `sizes` texts: an output, then its
    references. Returns the lengths [row, slot], −1 where there is no text, and per order the row
    and the counts [slot, n-gram] of the n-grams, among which are all that match."""
    present = np.arange(sizes.max()) < sizes[:, None]
    by_slot, slots = np.full(present.shape, -1), present.shape[1]
    by_slot[present] = lengths
    text = np.repeat(np.arange(len(lengths)), lengths)
    row, slot = (np.repeat(of, lengths) for of in present.nonzero())

    def per_order() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        starts, keys = np.arange(len(tokens)), row * (tokens.max(initial=0) + 1) + tokens
        for _ in range(orders):
            distinct, ids = numbered(keys)
            total = len(distinct)
            owner = np.zeros(total, np.int64)
            owner[ids] = row[starts]
            counts = np.bincount(slot[starts] * total + ids, minlength=slots * total)
            counts = counts.reshape(slots, total)
            yield owner, counts
            # An n-gram that does not match is in no longer one that does.
            kept = np.flatnonzero(((counts[0] > 0) & counts[1:].any(axis=0))[ids])
            starts, keys = _longer(starts[kept], ids[kept], total, text)

    return by_slot, per_order()


class _Words(dict[str, int]):
    """Numbers words as they come, and cuts each into tokens once."""

    def __init__(self, cut: Callable[[str], list[str]]) -> None:
        self._cut, self._numbers = cut, defaultdict[str, int](count().__next__)
        self._tokens, self._ends = array("q"), array("q", [0, 0])
        self[_BETWEEN_TEXTS] = 0

    def __missing__(self, word: str) -> int:
        self._tokens.extend(map(self._numbers.__getitem__, self._cut(word)))
        self._ends.append(len(self._tokens))
        return self.setdefault(word, len(self))

    def encode(self, joined: str) -> tuple[np.ndarray, np.ndarray]:
        words = joined.split()
        ids = np.fromiter(map(self.__getitem__, words), np.int64, len(words))
        ends = np.frombuffer(self._ends, np.int64)
        sizes = ends[ids + 1] - ends[ids]
        so_far = sizes.cumsum()
        places = np.repeat(ends[ids + 1] - so_far, sizes) + np.arange(so_far[-1])
        return np.frombuffer(self._tokens, np.int64)[places], np.diff(so_far[ids == 0], prepend=0)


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
        self._words = _Words(lambda word: [word] if word.isalnum() else self.tokens(word))

    def tokens(self, text: str) -> list[str]:
        cased = text.lower() if self._settings.lowercase else text
        return self._settings.tokenizer(cased.rstrip()).split()

    def _encode(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The tokens of all texts as numbers, and how many each text has."""
        joined = f" {_BETWEEN_TEXTS} ".join([*texts, ""])
        # These two cut a word the same wherever it stands, unless a line break joins two words.
        is_plain = "\n" not in joined and joined.count(_BETWEEN_TEXTS) == len(texts)
        if is_plain and self.tokenize in ("13a", "none"):
            return self._words.encode(joined.lower() if self._settings.lowercase else joined)
        rows, numbers = list(map(self.tokens, texts)), defaultdict[str, int](count().__next__)
        ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(rows)), np.int64)
        return ids, np.array(list(map(len, rows)))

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
            encoded = self._encode([text for r in rows for text in (outputs[r], *references[r])])
            sizes = np.array([1 + len(references[r]) for r in rows])
            lengths, per_order = count_by_row(*encoded, sizes, self.orders)
            length, others = lengths[:, :1], lengths[:, 1:]
            # The closest reference length; of two that are as close, the shorter.
            distance = np.where(others < 0, np.inf, 2 * abs(others - length) + (others > length))
            closest = np.take_along_axis(others, distance.argmin(axis=1)[:, None], axis=1)
            matches = [
                np.bincount(owner, np.minimum(counts[0], counts[1:].max(axis=0)), len(rows))
                for owner, counts in per_order
            ]
            totals = np.maximum(length - np.arange(self.orders), 0)
            result[rows] = np.column_stack([length, closest, *matches, totals])
        return result

    def score(self, statistics: np.ndarray) -> np.ndarray:
        """[..., statistic] → [...], from 0 to 100."""
        length, reference_length = statistics[..., 0], statistics[..., 1]
        matches, totals = np.split(statistics[..., 2:].astype(float), 2, axis=-1)
        any_match = matches.any(axis=-1)
        method, chosen = self._settings.smooth_method, self._settings.smooth_value
        value = (BLEU.SMOOTH_DEFAULTS[method] or 0) if chosen is None else chosen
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

        texts, first_source = [*outputs, *sources], len(outputs)
        keys, lengths = self._encode(texts)
        starts, text = np.arange(len(keys)), np.repeat(np.arange(len(texts)), lengths)
        features = []
        for _ in range(self.orders):
            distinct, ids = numbered(keys)
            total = len(distinct)
            # With the second "the" as a feature of its own, a product gives clipped matches.
            cells = np.sort(text[starts] * total + ids)
            repeat = np.arange(len(cells)) - np.searchsorted(cells, cells)
            rows, ngrams = np.divmod(cells, max(total, 1))
            distinct, columns = numbered(repeat * total + ngrams)
            matrix = sparse.csr_array(
                (np.ones(len(rows)), (rows, columns)), (len(texts), len(distinct))
            )
            features.append((matrix, matrix[:first_source].T.tocsr()))
            starts, keys = _longer(starts, ids, total, text)
        length = lengths[:first_source]
        step = max(1, _BLOCK_PAIRS // len(outputs))
        for start in range(first_source, len(texts), step):
            block = slice(start, start + step)
            matches = [(matrix[block] @ of_outputs).toarray() for matrix, of_outputs in features]
            totals = [np.maximum(length - extra, 0) for extra in range(self.orders)]
            pairs = np.broadcast_arrays(length, lengths[block, None], *matches, *totals)
            # Rounding keeps float noise from deciding between equal scores.
            yield self.score(np.moveaxis(np.array(pairs), 0, -1)).round(9)


def compute(
    name: str, outputs: Sequence[str], references: Sequence[Sequence[str]], inputs: dict[str, Any]
) -> dict[str, float | str]:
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


def _reject_misspelt(inputs: Iterable[str]) -> None:
    from difflib import get_close_matches

    known = (*OPTIONS, "use_effective_order", "average")
    for key in set(inputs) - {*known, "sources"}:
        if meant := get_close_matches(key, known, 1, 0.65):
            raise ValueError(f"Unknown option {key!r}. Did you mean {meant[0]!r}?")
