"""Fine-tuning a pretrained model as a style classifier."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from scipy.special import log_softmax, logsumexp
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from stylegauge.builders.loading import Split
from stylegauge.errors import UserError
from stylegauge.inference.batching import pad, padded_batches
from stylegauge.inference.windows import Cutter, Window, by_window, weighted_mean
from stylegauge.progress import log
from stylegauge.trainers.checkpoints import Checkpoint
from stylegauge.trainers.classifiers.protocol import Training
from stylegauge.trainers.classifiers.strata import stratify
from stylegauge.trainers.classifiers.transformer import TransformerLearner, TransformerSettings
from stylegauge.trainers.classifiers.transformer.frozen import FrozenLayers, StoredStates
from stylegauge.trainers.loop import (
    Job,
    Loop,
    explaining_out_of_memory,
    new_accelerator,
    warmed_up_rate,
)
from stylegauge.trainers.pretrained import save_pretrained


class TransformerClassifier:
    """A backbone under our head, during or after its training."""

    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        accelerator: Accelerator,
        known_ids: dict[str, list[int]],
    ) -> None:
        self.model, self.tokenizer, self.accelerator = model, tokenizer, accelerator
        self._ids = known_ids
        self.frozen: FrozenLayers | None = None
        self.epoch = 0  # how many it has been trained for

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._ids]:
            self._ids.update(
                zip(new, self.tokenizer(new, truncation=True)["input_ids"], strict=True)
            )
        # A decoder's tokenizer gives an empty text no token to read.
        return [self._ids[text] or [self.tokenizer.pad_token_id] for text in texts]

    def windows(self, texts: Sequence[str]) -> list[list[Window]]:
        """Only a text that fills the model's length can be too long for it."""
        limit, ids = self.tokenizer.model_max_length, self.encode(texts)
        full = [text for text, row in zip(texts, ids, strict=True) if len(row) == limit]
        cut = dict(zip(full, Cutter(self.tokenizer, limit).windows(full), strict=True))
        return [cut.get(t) or [Window(t, len(row))] for t, row in zip(texts, ids, strict=True)]

    def _run(self, texts: Sequence[str], pick: Callable[[Any], torch.Tensor]) -> np.ndarray:
        """Each process takes its share of the rows, and all get every row's result, once."""
        accelerator = self.accelerator
        share = range(accelerator.process_index, len(texts), accelerator.num_processes)
        ids = self.encode([texts[row] for row in share])
        picked: list[tuple[int, np.ndarray]] = []
        self.model.eval()
        if self.frozen:
            self.frozen.read(ids)
        with torch.no_grad(), explaining_out_of_memory():
            for rows, inputs in padded_batches(
                ids, self.tokenizer.pad_token_id, accelerator.device
            ):
                values = pick(self.model(**inputs, output_hidden_states=True)).float().cpu().numpy()
                picked += zip((share[row] for row in rows), values, strict=True)
        by_row = dict(accelerator.gather_for_metrics(picked, use_gather_object=True))
        result = np.array([by_row[row] for row in range(len(texts))])
        if not np.isfinite(result).all():
            raise UserError("The model's outputs turned NaN. Lower --learning-rate.")
        return result

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        """A long text has those of the mean probabilities of its windows, as under a judge."""
        windows = self.windows(texts)
        parts = by_window(windows, lambda each: list(self._run(each, lambda out: out.logits)))
        return np.array(list(map(_joined_logits, parts, windows)), np.float32)

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        return self.logits(texts).argmax(axis=1)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """h, as [text, 256]."""
        windows = self.windows(texts)
        parts = by_window(windows, lambda each: list(self._run(each, lambda o: o.hidden_states[0])))
        return np.array(list(map(weighted_mean, parts, windows)), np.float32)

    def save(self, folder: Path) -> None:
        save_pretrained(self.model, self.tokenizer, folder)


def _joined_logits(rows: list[np.ndarray], windows: list[Window]) -> np.ndarray:
    if len(rows) == 1:
        return rows[0]
    tokens = np.array([[window.tokens] for window in windows])
    return logsumexp(log_softmax(rows, axis=1), axis=0, b=tokens / tokens.sum())


def fine_tune(learner: TransformerLearner, training: Training) -> TransformerClassifier:
    """Train the learner's backbone under a new head, going on from any checkpoint."""
    settings, train = learner.settings, training.train
    train.check_trainable()
    accelerator = new_accelerator(settings, training.logs)
    torch.manual_seed(training.seed)
    with explaining_out_of_memory():
        model, tokenizer = learner.backbone.classifier(train.styles, settings)
        model.to(accelerator.device)
    classifier = TransformerClassifier(model, tokenizer, accelerator, learner.token_ids)
    _warn_of_truncation(classifier, train.texts, settings)
    if settings.frozen_layers:
        _freeze(learner, classifier, [*train.texts, *learner.expected])
    job = _job(learner, classifier, training)
    classifier.epoch = Loop(accelerator, job, settings, training.seed).run()
    accelerator.free_memory()
    return classifier


def _freeze(
    learner: TransformerLearner, classifier: TransformerClassifier, texts: Sequence[str]
) -> None:
    """The processes share out the reading. What one of them then lacks, it reads when it must."""
    count, accelerator = learner.settings.frozen_layers, classifier.accelerator
    stored = StoredStates(learner.name, learner.backbone.revision, count)
    pad_id = classifier.tokenizer.pad_token_id
    classifier.frozen = FrozenLayers(classifier.model.backbone, count, pad_id, stored)
    share = sorted(set(texts))[accelerator.process_index :: accelerator.num_processes]
    with explaining_out_of_memory():
        classifier.frozen.read(classifier.encode(share))
    accelerator.wait_for_everyone()


def _job(learner: TransformerLearner, classifier: TransformerClassifier, training: Training) -> Job:
    settings, model, device = learner.settings, classifier.model, classifier.accelerator.device
    ids, labels = classifier.encode(training.train.texts), torch.tensor(training.train.labels)
    steps = settings.max_steps or settings.epochs * math.ceil(len(ids) / settings.rows_per_step)
    offsets = _topic_offsets(training.train) if settings.balance_topics else None
    rate = warmed_up_rate(settings.learning_rate, steps, settings.warmup_share, settings.rate_decay)

    def losses(prepared: torch.nn.Module, rows: np.ndarray, step: int) -> dict[str, torch.Tensor]:
        inputs = pad([ids[row] for row in rows], classifier.tokenizer.pad_token_id, device)
        logits = prepared(**inputs).logits.float()
        if offsets is not None:
            logits = logits + offsets[rows].to(device)
        return {"loss": torch.nn.functional.cross_entropy(logits, labels[rows].to(device))}

    def after_epoch(epoch: int) -> dict[str, float]:
        classifier.epoch = epoch
        training.watch(classifier, epoch)
        if training.validation is None or epoch == 0:
            return {}
        right = classifier.predict(training.validation.texts) == training.validation.labels
        return {"validation_accuracy": float(right.mean())}

    optimizer = torch.optim.AdamW(
        model.parameters(), weight_decay=settings.weight_decay, fused=True
    )
    conditions = {"model": learner.name, **learner.conditions()}
    conditions |= {"seed": training.seed, "data": learner.data_hash(training.train)}
    checkpoint, lengths = Checkpoint(training.checkpoint, conditions), list(map(len, ids))
    return Job(
        training.name, checkpoint, model, optimizer, lengths, steps, rate, losses, after_epoch
    )


def _topic_offsets(train: Split) -> torch.Tensor:
    """[row, label]: the log of how much the row's topic favours each label (logit adjustment).

    Added to the logits in training alone, they leave the model nothing to gain from the topic.
    """
    strata = stratify(train, "--balance-topics")
    overall = strata.sizes.sum(axis=0) / strata.sizes.sum()
    smoothed = strata.sizes + overall  # by one row, so that no label is ruled out
    favour = smoothed / smoothed.sum(axis=1, keepdims=True) / overall
    return torch.tensor(np.log(favour)[strata.of_row], dtype=torch.float32)


def _warn_of_truncation(
    classifier: TransformerClassifier, texts: Sequence[str], settings: TransformerSettings
) -> None:
    if cut := sum(len(windows) > 1 for windows in classifier.windows(texts)):
        limit = classifier.tokenizer.model_max_length
        is_our_limit = limit == settings.max_tokens
        cure = "Raise --max-tokens" if is_our_limit else "Choose a model with a longer context"
        log.warning(
            f"{cut:,} of {len(texts):,} training texts are over {limit} tokens, and are truncated "
            f"in training; a prediction reads all of a text. {cure} to learn from them whole."
        )
