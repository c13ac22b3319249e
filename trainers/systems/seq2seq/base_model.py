"""The pretrained model, made ready for fine-tuning."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from transformers import AutoConfig, AutoTokenizer, PreTrainedModel

from stylegauge.errors import UserError, as_user_error, first_line
from stylegauge.inference.generation import load_writer
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.trainers.systems.seq2seq import Seq2SeqSettings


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


def with_lora(model: PreTrainedModel, rank: int) -> torch.nn.Module:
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
def own_dropout(model: PreTrainedModel, is_kept: bool) -> Iterator[None]:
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
