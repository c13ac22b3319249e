"""The `ngram` judge, which is trained on the test set's train split."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from typing import Self

import numpy as np
from safetensors import SafetensorError

from stylegauge.builders.loading import Split
from stylegauge.errors import UserError
from stylegauge.files.storage import cache_folder, fingerprint, write_atomically
from stylegauge.inference.cache import Cache
from stylegauge.judges.labels import LabelMap, Scores
from stylegauge.judges.protocol import Judge, JudgeData, JudgeDescription, styles_in
from stylegauge.progress import activity, log
from stylegauge.trainers.classifiers.ngram import NgramSettings
from stylegauge.trainers.classifiers.ngram.fitting import NgramClassifier, NgramCounts
from stylegauge.trainers.words import is_cased
from stylegauge.version import VERSION

_HELD_OUT_EVERY = 10


def shuffled_by_style(train: Split) -> list[int]:
    """The rows in an order whose every n-th row makes a stratified sample."""
    shuffled = np.random.default_rng(0).permutation(len(train.labels))
    return sorted(shuffled.tolist(), key=train.labels.__getitem__)


class NgramJudge(Judge):
    """A linear SVM. Its scores are margins, which are scaled once a probability is asked for."""

    name = "ngram"

    def __init__(self, train: Split, size: int, styles: Iterable[str], label_map: LabelMap) -> None:
        self.labels, self._train = train.styles, train
        super().__init__(styles, label_map)
        self._settings = NgramSettings(ngram_size=size, lowercase=not is_cased(train.texts))
        self._hash = fingerprint([VERSION, asdict(self._settings), train.content_hash()])
        path = cache_folder("judges") / f"{self._hash}.safetensors"
        try:
            self._model = NgramClassifier.from_bytes(path.read_bytes())
        except (OSError, SafetensorError, KeyError, ValueError):
            log.info(f"Training an ngram classifier on {len(train.texts):,} rows")
            stored = self._fit(train).to_bytes()
            self._model = NgramClassifier.from_bytes(stored)  # without the counts of its training
            with suppress(OSError):  # a cache that cannot be written costs only time
                write_atomically(path, stored)

    @classmethod
    def for_task(cls, task: JudgeData, label_map: LabelMap) -> Self:
        if task.train is None:
            raise UserError(
                "--judge ngram is trained on a train split. Give --dataset, or a model."
            )
        return cls(task.train, NgramSettings().ngram_size, styles_in(task), label_map)

    def score(self, texts: list[str]) -> np.ndarray:
        return self._model.logits(texts)

    @property
    def description(self) -> JudgeDescription:
        return {"name": self.name, "hash": self._hash, "settings": asdict(self._settings)}

    def _fit(self, train: Split) -> NgramClassifier:
        return NgramClassifier.fit(NgramCounts(train.texts, self._settings), train, None)

    def _style_probabilities(self, scores: Scores) -> Scores:
        odds = np.exp(self._scale * (np.array([*scores.values()]) - max(scores.values())))
        return self.reading.by_style(dict(zip(scores, odds / odds.sum(), strict=True)))

    @cached_property
    def _scale(self) -> float:
        return Cache("ngram judges' scales").remember(self._hash, self._calibrate)

    @activity("Calibrating the ngram judge")
    def _calibrate(self) -> float:
        """Temperature scaling. The judge has seen every row, so a twin holds some out."""
        rows = shuffled_by_style(self._train)
        held_out = rows[::_HELD_OUT_EVERY]
        try:
            twin = self._fit(self._train.take(sorted(set(rows) - set(held_out))))
        except UserError:  # too few rows to spare any
            return 1.0
        before = np.abs(twin.weight).sum()
        twin.calibrate(self._train.take(held_out))
        return float(np.abs(twin.weight).sum() / before) if before else 1.0
