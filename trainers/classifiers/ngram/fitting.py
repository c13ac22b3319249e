"""Fitting the `ngram` classifier: a linear SVM on TF-IDF weights, by a direct solver."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from scipy import optimize, sparse, special
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from stylegauge.builders.loading import Split
from stylegauge.errors import UserError
from stylegauge.text.bleu import numbered
from stylegauge.trainers.classifiers.ngram import NgramSettings
from stylegauge.trainers.words import PAD, UNKNOWN, WORD_TOKEN, find_words, word_tokenizer

# As in models/ngram.py, which would bring torch into studies that have no use for it.
KEY_BASE = 1 << 21
_BATCH, _UNKNOWN_ID = 2000, 1
_ARRAYS = ("keys", "idf", "weight", "bias")


def count_ngrams(ids: Sequence[Sequence[int]], size: int) -> tuple[np.ndarray, sparse.csr_array]:
    """The sorted keys of the n-grams in `ids`, and their counts as [text, key]."""
    lengths = np.fromiter(map(len, ids), np.int64, len(ids))
    tokens = np.fromiter(chain.from_iterable(ids), np.int64, lengths.sum())
    rows = np.repeat(np.arange(len(ids), dtype=np.int32), lengths)
    keys, all_keys, all_rows = tokens, [tokens], [rows]
    for offset in range(1, size):
        keys = keys[:-1] * KEY_BASE + tokens[offset:]
        within_one_text = rows[:-offset] == rows[offset:]
        all_keys.append(keys[within_one_text])
        all_rows.append(rows[offset:][within_one_text])
    distinct, columns = numbered(np.concatenate(all_keys))
    cells = (np.concatenate(all_rows), columns.astype(np.int32))
    return distinct, sparse.csr_array((np.ones(len(columns)), cells), (len(ids), len(distinct)))


class NgramCounts:
    """The n-grams of many texts, counted once for all the models of a study.

    A model takes its n-grams and their weights from its own training rows alone, so it is the
    same whatever else was counted.
    """

    def __init__(
        self,
        texts: Iterable[str],
        settings: NgramSettings,
        words: list[str] | None = None,
        token: str = WORD_TOKEN,
    ) -> None:
        """`token` is the pattern of a word. All that are not among `words` count as one word."""
        self.settings, self.token = settings, token
        self._row = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        distinct = list(self._row)
        self.words = words or find_words(distinct, settings.lowercase, KEY_BASE - 2, token)
        self._tokenizer = word_tokenizer(self.words, settings.lowercase, token)
        self.keys, self._counts = self._count(distinct)

    def _count(self, texts: Sequence[str]) -> tuple[np.ndarray, sparse.csr_array]:
        ids = [
            encoding.ids
            for start in range(0, len(texts), _BATCH)
            for encoding in self._tokenizer.encode_batch_fast(texts[start : start + _BATCH])
        ]
        return count_ngrams(ids, self.settings.ngram_size)

    def of(self, texts: Sequence[str], keys: np.ndarray | None = None) -> sparse.csr_array:
        """[text, n-gram], for these `keys` or all. New texts are counted now."""
        if all(text in self._row for text in texts):
            counted, counts = self.keys, self._counts[[self._row[text] for text in texts]]
        else:
            counted, counts = self._count(texts)
        keys = self.keys if keys is None else keys
        _, old, new = np.intersect1d(counted, keys, assume_unique=True, return_indices=True)
        cells = (old.astype(np.int32), new.astype(np.int32))
        return counts @ sparse.csr_array((np.ones(len(old)), cells), (len(counted), len(keys)))

    def common(self, texts: Sequence[str], least_for_words: int) -> tuple[np.ndarray, np.ndarray]:
        """The keys of the n-grams that enough of these texts hold, and how many hold each."""
        texts_with = np.bincount(self.of(texts).indices, minlength=len(self.keys))
        least = self.settings.min_texts
        if not (texts_with >= least).any():
            raise UserError(
                f"No word occurs in {least} training texts. Give more text, or lower --min-texts."
            )
        kept = texts_with >= np.where(self.keys < KEY_BASE, least_for_words, least)
        return self.keys[kept], texts_with[kept]

    def with_idf(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The keys of the n-grams that enough texts hold, and their inverse document frequency."""
        keys, texts_with = self.common(texts, self.settings.min_texts)
        return keys, np.log((1 + len(texts)) / (1 + texts_with)) + 1


def masked_counts(texts: Sequence[str], settings: NgramSettings, common_words: int) -> NgramCounts:
    """Stamatatos's text distortion: all but the commonest words count as one. Marks stay."""
    counts = NgramCounts(texts, NgramSettings(1, lowercase=settings.lowercase))
    words = [counts.words[key - 2] for key in counts.keys]
    uses = Counter[str]()
    for word, times in zip(words, counts.of(texts).sum(axis=0), strict=True):
        if any(map(str.isalnum, word)):
            uses[word.lower()] += int(times)
    masked = uses.keys() - dict(uses.most_common(common_words))
    return NgramCounts(texts, settings, [word for word in words if word.lower() not in masked])


def per_style(fitted: Any) -> tuple[np.ndarray, np.ndarray]:
    """A linear model's weights and biases. For two styles, scikit-learn has only the second's."""
    weight, bias = fitted.coef_, np.atleast_1d(fitted.intercept_)
    if len(weight) > 1:
        return weight, bias
    return np.vstack([-weight, weight]), np.concatenate([-bias, bias])


@dataclass
class NgramClassifier:
    """A linear model of n-grams, or several experts of which a router picks one per text."""

    counts: NgramCounts
    styles: list[str]
    keys: np.ndarray  # [n-gram]
    idf: np.ndarray  # [n-gram]
    weight: np.ndarray  # [expert × style, n-gram]
    bias: np.ndarray  # [expert × style]
    router: np.ndarray | None = None  # [expert, n-gram]: the highest answers; without it, the one

    @classmethod
    def fit(cls, counts: NgramCounts, train: Split, validation: Split | None) -> "NgramClassifier":
        train.check_trainable()
        keys, idf = counts.with_idf(train.texts)
        # The problem is convex, so the solver's own seed only fixes the last decimal places.
        svm = LinearSVC(C=counts.settings.svm_c, dual=True, max_iter=10_000, random_state=0)
        svm.fit(tf_idf(counts.of(train.texts, keys), idf), train.labels)
        return cls(counts, train.styles, keys, idf, *per_style(svm)).calibrate(validation)

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        features = tf_idf(self.counts.of(texts, self.keys), self.idf)
        logits = (features @ self.weight.T + self.bias).reshape(len(texts), -1, len(self.styles))
        experts = 0 if self.router is None else (features @ self.router.T).argmax(axis=1)
        return logits[np.arange(len(texts)), experts]

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        return self.logits(texts).argmax(axis=1)

    def calibrate(self, validation: Split | None) -> Self:
        """Scale the margins so that their softmax is a fair probability. No label changes."""
        if validation is None:
            return self
        logits, rows = self.logits(validation.texts), np.arange(len(validation.labels))

        def loss(scale: float) -> float:
            return -special.log_softmax(scale * logits, axis=1)[rows, validation.labels].mean()

        scale = optimize.minimize_scalar(loss, bounds=(0.1, 20), method="bounded").x
        self.weight, self.bias = self.weight * scale, self.bias * scale
        return self

    def to_bytes(self) -> bytes:
        """For the cache of judges, which must open without torch."""
        text = json.dumps([asdict(self.counts.settings), self.counts.words, self.styles]).encode()
        arrays = {name: np.ascontiguousarray(getattr(self, name)) for name in _ARRAYS}
        return safetensors.numpy.save({"text": np.frombuffer(text, np.uint8), **arrays})

    @classmethod
    def from_bytes(cls, data: bytes) -> "NgramClassifier":
        arrays = safetensors.numpy.load(data)
        settings, words, styles = json.loads(arrays["text"].tobytes())
        counts = NgramCounts([], NgramSettings(**settings), words)
        return cls(counts, styles, *(arrays[name] for name in _ARRAYS))

    def save(self, folder: Path) -> None:
        import torch
        from transformers import PreTrainedTokenizerFast

        from stylegauge.trainers.pretrained import label_maps, ngram, save_pretrained

        settings = self.counts.settings
        words, keys = self._used_vocabulary()
        router = np.zeros((1, len(keys))) if self.router is None else self.router
        config = ngram.NgramConfig(
            settings.ngram_size, len(keys), len(router), pad_token_id=0, **label_maps(self.styles)
        )
        model = ngram.NgramForSequenceClassification(config)
        state = {"keys": keys, "idf": self.idf, "router": router}
        state |= {"linear.weight": self.weight, "linear.bias": self.bias}
        model.load_state_dict({name: torch.tensor(value) for name, value in state.items()})
        tokenizer = PreTrainedTokenizerFast(
            tokenizer_object=word_tokenizer(words, settings.lowercase, self.counts.token),
            pad_token=PAD,
            unk_token=UNKNOWN,
            split_special_tokens=True,
            model_input_names=["input_ids", "attention_mask"],
        )
        save_pretrained(model, tokenizer, folder)

    def _used_vocabulary(self) -> tuple[list[str], np.ndarray]:
        """Only this model's words, and its keys renumbered to match. They stay sorted."""
        ids = self.keys[(self.keys > _UNKNOWN_ID) & (self.keys < KEY_BASE)]
        renumbered = np.zeros(len(self.counts.words) + 2, np.int64)
        renumbered[_UNKNOWN_ID] = _UNKNOWN_ID
        renumbered[ids] = np.arange(len(ids)) + 2
        places = [KEY_BASE**power for power in range(self.counts.settings.ngram_size)]
        keys = np.sum([renumbered[self.keys // p % KEY_BASE] * p for p in places], axis=0)
        return [self.counts.words[index - 2] for index in ids], keys


def tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    weights = counts.sorted_indices()
    weights.data = (1 + np.log(weights.data)) * idf[weights.indices]
    return normalize(weights, copy=False)
