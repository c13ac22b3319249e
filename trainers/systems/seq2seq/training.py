"""A pretrained model, made ready and fine-tuned on aligned pairs."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from transformers import AutoConfig, AutoTokenizer, PreTrainedModel

from stylegauge.builders.loading import Pair
from stylegauge.errors import UserError, as_user_error, first_line
from stylegauge.inference.batching import pad, token_limit
from stylegauge.inference.generation import load_writer
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.progress import log
from stylegauge.trainers.checkpoints import Checkpoint
from stylegauge.trainers.loop import (
    Job,
    Loop,
    epoch_steps,
    explaining_out_of_memory,
    new_accelerator,
    warmed_up_rate,
)
from stylegauge.trainers.systems.protocol import SystemTraining
from stylegauge.trainers.systems.seq2seq import Seq2Seq, Seq2SeqSettings
from stylegauge.trainers.systems.seq2seq.writer import PROMPT, Writer

_UNSCORED = -100  # the label that torch and transformers leave out of a loss


class BaseModel:
    """A folder or Hub id, checked when it is named. Its weights load anew for each training."""

    def __init__(self, argument: str) -> None:
        self.pretrained = PretrainedModel(argument, trust_remote_code=False)
        name = self.pretrained.name
        try:
            self._config = self.pretrained.load(AutoConfig)
            self.tokenizer = self.pretrained.load(AutoTokenizer)
        except UserError as error:
            if "trust_remote_code" not in str(error):
                raise
            raise UserError(
                f"{name} needs code of its own, and seq2seq saves models that load without any. "
                "Give a model whose architecture is part of transformers."
            ) from None

    def describe(self) -> dict[str, object]:
        """What tells it from other models, with no local path, and how it is called."""
        return {
            "model": self.pretrained.name,
            "revision": self.pretrained.revision,
            "has_encoder": bool(self._config.is_encoder_decoder),
            "has_chat_template": bool(self.tokenizer.chat_template),
        }

    def for_training(self, settings: Seq2SeqSettings) -> PreTrainedModel:
        """In float32, since small updates are lost in the half precision of many checkpoints."""
        model = load_writer(self.pretrained)
        if self.tokenizer.eos_token_id is None:
            raise UserError(
                f"The tokenizer of {self.pretrained.name} has no token that ends a text, so the "
                "model could not learn to stop. Set its eos_token, and save it again."
            )
        model.config.name_or_path = self.pretrained.name  # or a local path would be saved
        if settings.gradient_checkpointing:
            with as_user_error():
                model.activation_checkpointing_enable({"use_reentrant": False})
        return model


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
        trained = _with_lora(model, settings.lora_rank) if settings.lora_rank else model
        trained.to(accelerator.device)
    job = _job(system, training, trained, writer, examples)
    with _own_dropout(model, settings.model_dropout):
        Loop(accelerator, job, settings, seed).run()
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
    system: Seq2Seq,
    training: SystemTraining,
    model: torch.nn.Module,
    writer: Writer,
    examples: Sequence[Example],
) -> Job:
    settings, seed = system.settings, training.seed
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
    conditions = system.conditions() | {"seed": seed, "data": system.data_hash(training.train)}
    checkpoint = Checkpoint(training.checkpoint, conditions, has_frozen_weights=False)
    return Job(
        f"{system.name}_seed{seed}", checkpoint, model, optimizer, lengths, steps, rate, losses
    )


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


def _with_lora(model: PreTrainedModel, rank: int) -> torch.nn.Module:
    """Freezes the model, and gives each linear layer an adapter drawn from torch's generator."""
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "fan_in_fan_out")  # peft sets it rightly for GPT-2
            return get_peft_model(model, config)
    except ValueError as error:
        raise UserError(
            f"peft cannot adapt this model ({first_line(error)}). Leave out --lora-rank."
        ) from error


@contextmanager
def _own_dropout(model: PreTrainedModel, is_kept: bool) -> Iterator[None]:
    """Zeroes the rates for a training. The config gets its own back, as it is to be saved."""
    # A dropped layer gets no gradient, which training on several processes rejects.
    pattern = r"\w*layerdrop" if is_kept else r"\w*(layerdrop|dropout)\w*"
    rates = [
        (holder, name, value)
        for holder in (model.config, *model.modules())  # Falcon's layers read the config
        for name, value in vars(holder).items()
        if isinstance(value, float)
        and re.fullmatch(pattern, "dropout" if isinstance(holder, torch.nn.Dropout) else name)
    ]
    for holder, name, _ in rates:
        setattr(holder, name, 0.0)
    yield
    for holder, name, value in rates:
        setattr(holder, name, value)
