"""A train split as the word ids that a word-level system trains on."""

import math
from collections.abc import Sequence
from dataclasses import fields
from typing import cast

import torch
from torch.nn import Module
from transformers import PreTrainedTokenizerFast

from stylegauge.builders.loading import Split
from stylegauge.progress import log
from stylegauge.trainers.checkpoints import Checkpoint
from stylegauge.trainers.loop import Job, Losses
from stylegauge.trainers.settings import result_settings
from stylegauge.trainers.systems.protocol import SystemTraining
from stylegauge.trainers.systems.word_level import WordLevelSettings
from stylegauge.trainers.words import (
    CLITIC_TOKEN,
    PAD,
    UNKNOWN,
    find_words,
    is_cased,
    word_tokenizer,
)

_END = "[END]"


class WordCorpus:
    """The texts that are neither empty nor too long, with a tokenizer of their commonest words."""

    def __init__(self, train: Split, settings: WordLevelSettings) -> None:
        self.settings, self.styles, self.hash = settings, train.styles, train.content_hash()
        self.tokenizer = new_tokenizer(train.texts, settings.vocabulary)
        self.words = self.tokenizer.convert_ids_to_tokens(range(len(self.tokenizer)))
        encoded = self.tokenizer(train.texts, add_special_tokens=False)["input_ids"]
        fitting = [row for row, ids in enumerate(encoded) if 0 < len(ids) <= settings.max_tokens]
        if left_out := len(encoded) - len(fitting):
            log.warning(
                f"{left_out:,} of {len(encoded):,} training texts are empty or over "
                f"{settings.max_tokens} tokens, and are left out. Raise --max-tokens to keep them."
            )
        kept = train.take(fitting)
        kept.check_trainable()
        self.ids, self.labels = [tuple(encoded[r]) for r in fitting], torch.tensor(kept.labels)

    def steps(self, epochs: int) -> int:
        return epochs * math.ceil(len(self.ids) / self.settings.rows_per_step)

    def first_phase_conditions(self, settings: WordLevelSettings, seed: int) -> dict[str, object]:
        """What a first phase's checkpoint depends on, so that other second phases can share it."""
        return result_settings(settings, "second_phase") | {"seed": seed, "data": self.hash}

    def job(
        self,
        name: str,
        checkpoint: Checkpoint,
        model: Module,
        steps: int,
        peak: float,
        losses: Losses,
    ) -> Job:
        """Training with Adam, whose rate may fall to 0 over the last half."""

        def rate(step: int) -> float:
            return peak * (min(2 - 2 * step / steps, 1) if self.settings.rate_decay else 1)

        adam, lengths = torch.optim.Adam(model.parameters(), fused=True), list(map(len, self.ids))
        return Job(name, checkpoint, model, adam, lengths, steps, rate, losses)


def word_corpus(training: SystemTraining, settings: WordLevelSettings) -> WordCorpus:
    """Made once for all the runs of a study that read the texts in the same way."""
    key = (WordCorpus, *(getattr(settings, each.name) for each in fields(WordLevelSettings)))
    if key not in training.cache:
        training.cache[key] = WordCorpus(training.train, settings)
    return cast(WordCorpus, training.cache[key])


def new_tokenizer(texts: Sequence[str], most: int) -> PreTrainedTokenizerFast:
    """It knows the `most` commonest words, and keeps case only where the texts have it."""
    lowercase = not is_cased(texts)
    words = find_words(texts, lowercase, most, CLITIC_TOKEN, least=2)
    return PreTrainedTokenizerFast(
        tokenizer_object=word_tokenizer([_END, *words], lowercase, CLITIC_TOKEN),
        pad_token=PAD,
        unk_token=UNKNOWN,
        eos_token=_END,
        split_special_tokens=True,
    )
