"""Fine-tuning on aligned pairs, in the one loop."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from stylegauge.builders.loading import Pair
from stylegauge.errors import UserError
from stylegauge.inference.batching import pad, token_limit
from stylegauge.progress import log
from stylegauge.trainers.batches import epoch_steps
from stylegauge.trainers.checkpoints import Checkpoint
from stylegauge.trainers.loop import (
    Job,
    Loop,
    Workplace,
    explaining_out_of_memory,
    new_accelerator,
    warmed_up_rate,
)
from stylegauge.trainers.systems.protocol import SystemTraining
from stylegauge.trainers.systems.seq2seq import Seq2Seq, Seq2SeqSettings
from stylegauge.trainers.systems.seq2seq.base_model import own_dropout, with_lora
from stylegauge.trainers.systems.seq2seq.writer import PROMPT, Writer

_UNSCORED = -100  # the label that torch and transformers leave out of a loss


class Example(NamedTuple):
    """A pair, and its two sides as tokens."""

    pair: Pair
    prompt: list[int]
    rewrite: list[int]


def fine_tune(system: Seq2Seq, training: SystemTraining) -> tuple[Writer, int]:
    """The trained model, going on from any checkpoint, and the number of rows that it saw."""
    settings, seed = system.settings, training.seed
    accelerator = new_accelerator(settings, training.logs)
    with explaining_out_of_memory():
        model = system.base.for_training(settings)
        model.config.rewrite_prompt, model.config.rewrite_tokens = PROMPT, settings.max_tokens
        writer = Writer(model, system.base.tokenizer)
        examples = _examples(writer, training.train.pairs(), settings.max_tokens)
        model.config.rewrite_styles = sorted({each.pair.target_style for each in examples})
        torch.manual_seed(seed)
        trained = with_lora(model, settings.lora_rank) if settings.lora_rank else model
        trained.to(accelerator.device)
    conditions = system.conditions() | {"seed": seed, "data": system.data_hash(training.train)}
    checkpoint = Checkpoint(training.checkpoint, conditions, has_frozen_weights=False)
    place = Workplace(checkpoint, training.logs, f"{system.name}_seed{seed}")
    job = _job(trained, writer, examples, settings)
    with own_dropout(model, settings.model_dropout):
        Loop(accelerator, job, settings, seed, place).run()
    # Without its wrapper of mixed precision, the model rewrites as its saved copy will.
    trained = accelerator.unwrap_model(trained, keep_fp32_wrapper=False)
    if settings.lora_rank:
        trained.merge_and_unload()  # in place: the writer's model has plain layers again
    accelerator.free_memory()
    first_epoch = epoch_steps(
        job.lengths, settings.rows_per_step, settings.group_by_length, seed, 0
    )
    return writer, len({examples[n].pair.row for n in np.concatenate(first_epoch[: job.steps])})


def _examples(writer: Writer, pairs: Sequence[Pair], max_tokens: int) -> list[Example]:
    """Long pairs are left out: cut short, they would teach the model to drop or invent an end."""
    model_limit = token_limit(writer.model, writer.tokenizer) or math.inf
    has_encoder, examples = writer.model.config.is_encoder_decoder, []
    for pair in pairs:
        prompt = writer.prompt_ids(pair.text, pair.target_style)
        rewrite = writer.rewrite_ids(pair.rewrite)
        longer = max(len(prompt), len(rewrite))
        positions = longer if has_encoder else len(prompt) + len(rewrite)
        if longer <= max_tokens and positions <= model_limit:
            examples.append(Example(pair, prompt, rewrite))
    if left_out := len(pairs) - len(examples):
        problem = (
            f"{left_out:,} of {len(pairs):,} pairs are left out, as they have a side of over "
            f"{max_tokens} tokens or are longer than the model can read. Raise --max-tokens, or "
            "use shorter texts."
        )
        if {each.pair.target_style for each in examples} != {pair.target_style for pair in pairs}:
            raise UserError(problem)
        log.warning(problem)
    unknown = writer.tokenizer.unk_token_id
    if unwritable := sum(unknown in each.rewrite[:-1] for each in examples):
        log.warning(
            f"{unwritable:,} of {len(examples):,} rewrites have characters that the model's "
            "tokenizer lacks, and that it can never write. If they matter, choose another --model."
        )
    return examples


def _job(
    model: torch.nn.Module, writer: Writer, examples: Sequence[Example], settings: Seq2SeqSettings
) -> Job:
    per_epoch = math.ceil(len(examples) / settings.rows_per_step)
    steps = settings.max_steps or settings.epochs * per_epoch
    usual_tokens = float(np.mean([len(each.rewrite) for each in examples]))

    def losses(prepared: torch.nn.Module, rows: np.ndarray, step: int) -> dict[str, torch.Tensor]:
        # A mean over the batch's own tokens would depend on how processes share a step's rows.
        total = summed_loss(prepared, writer, [examples[row] for row in rows])
        return {"loss": total / (len(rows) * usual_tokens)}

    optimizer = torch.optim.AdamW(
        [weights for weights in model.parameters() if weights.requires_grad],
        weight_decay=settings.weight_decay,
        fused=True,
    )
    lengths = [len(each.prompt) + len(each.rewrite) for each in examples]
    rate = warmed_up_rate(settings.learning_rate, steps, settings.warmup_share, decays=True)
    return Job(model, optimizer, lengths, steps, rate, losses, lambda epoch: {})


def summed_loss(model: torch.nn.Module, writer: Writer, batch: Sequence[Example]) -> torch.Tensor:
    """The negative log-likelihood of all the rewrites. A prompt is read and never scored."""
    pad_id, device = writer.tokenizer.pad_token_id or 0, writer.model.device
    if writer.model.config.is_encoder_decoder:
        inputs = pad([each.prompt for each in batch], pad_id, device)
        labels = pad([each.rewrite for each in batch], _UNSCORED, device)["input_ids"]
        # Only the model knows how its decoder starts, so it is given the labels to shift.
        mean: torch.Tensor = model(**inputs, labels=labels, use_cache=False).loss
        return mean * sum(len(each.rewrite) for each in batch)
    inputs = pad([(each.prompt + each.rewrite)[:-1] for each in batch], pad_id, device)
    following = [[_UNSCORED] * (len(each.prompt) - 1) + each.rewrite for each in batch]
    labels = pad(following, _UNSCORED, device)["input_ids"]
    logits, is_scored = model(**inputs, use_cache=False).logits, labels != _UNSCORED
    return torch.nn.functional.cross_entropy(
        logits[is_scored].float(), labels[is_scored], reduction="sum"
    )
