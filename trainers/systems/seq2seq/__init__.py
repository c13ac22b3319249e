"""A pretrained model that writes text, fine-tuned on aligned pairs.

The model reads `Rewrite as {style}: {text}`, and the loss covers the rewrite alone. Weights are
held in float32, as small updates are lost in half precision. Adapters are merged when it is saved.
Its `config.json` has `rewrite_prompt`, `rewrite_styles` and `rewrite_tokens`. It rewrites by greedy
search, and a text that is too long gets an empty rewrite.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Self

from stylegauge.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.text.escaping import markdown
from stylegauge.trainers.settings import LoopSettings, loop_setting, setting
from stylegauge.trainers.systems.protocol import System, SystemTraining

if TYPE_CHECKING:
    from stylegauge.builders.loading import Split
    from stylegauge.trainers.systems.seq2seq.training import BaseModel
    from stylegauge.trainers.systems.seq2seq.writer import Writer


_USAGE = """\
from transformers import {auto_class}, AutoTokenizer

model = {auto_class}.from_pretrained("PATH_OR_ID")
tokenizer = AutoTokenizer.from_pretrained("PATH_OR_ID")
style = model.config.rewrite_styles[-1]  # the list has every style that it learned to write
prompt = model.config.rewrite_prompt.format(style=style, text="It was not good.")
{encoding}
tokens = model.generate(**inputs)[0]{after_prompt}
print(tokenizer.decode(tokens, skip_special_tokens=True).strip())"""
_PLAIN = 'inputs = tokenizer(prompt, return_tensors="pt", return_token_type_ids=False)'
_CHAT = """\
inputs = tokenizer.apply_chat_template(
    [{"role": "user", "content": prompt}],
    add_generation_prompt=True,
    enable_thinking=False,
    return_tensors="pt",
)"""


@dataclass(frozen=True)
class Seq2SeqSettings(LoopSettings):
    """Which model is fine-tuned, and how."""

    max_grad_norm: float = loop_setting("max_grad_norm", 1.0)
    model: str = setting("", "A folder or Hub id; or, to prompt it, a server's model.")
    epochs: int = setting(3, "Passes over the pairs.", least=1, unless="max_steps")
    max_steps: int = setting(0, "This many steps instead; 0 for --epochs.", least=0)
    learning_rate: float = setting(3e-4, "AdamW's peak rate.", above=0)
    weight_decay: float = setting(0.01, "AdamW's weight decay.", least=0)
    warmup_share: float = setting(0.1, "The share of steps that warm up.", least=0, most=1)
    max_tokens: int = setting(256, "Pairs with a longer side are left out.", least=1)
    model_dropout: bool = setting(False, "Keep the model's own dropout.", paper=True)
    lora_rank: int = setting(0, "Train LoRA adapters of this rank; 0 for none.", least=0)
    gradient_checkpointing: bool = setting(False, "Trade time for memory.", incidental=True)


class Seq2Seq(System):
    """Fine-tunes an encoder-decoder or a decoder-only model to write each text's references."""

    name, Settings = "seq2seq", Seq2SeqSettings
    settings: Seq2SeqSettings
    writer: "Writer"

    @cached_property
    def base(self) -> "BaseModel":
        """What --model names."""
        if not self.settings.model:
            raise UserError(
                "seq2seq needs a pretrained model to fine-tune. Give its folder or Hub id, such as "
                "--model google-t5/t5-small."
            )
        if self.settings.lora_rank and not find_spec("peft"):
            raise UserError("--lora-rank needs the package peft. Run `pip install peft`.")
        from stylegauge.trainers.systems.seq2seq.training import BaseModel

        return BaseModel(self.settings.model)

    def check_data(self, train: "Split", targets: Collection[str] = ()) -> None:
        taught = {pair.target_style for pair in train.pairs()}
        untaught = sorted(set(targets) - taught)
        if untaught or not taught:
            lack = f"is rewritten as {untaught[0]!r}" if taught else "has a reference"
            raise UserError(
                f"seq2seq learns from aligned pairs, and no text of the train split {lack}. "
                "Build a dataset of texts with their rewrites (`stylegauge build parallel`), or "
                "choose an architecture that needs no pairs, such as editor or prompted."
            )

    def data_hash(self, train: "Split") -> str:
        return fingerprint(train.pairs())

    def conditions(self) -> dict[str, object]:
        conditions = super().conditions() | self.base.describe()
        if self.settings.max_steps:
            del conditions["epochs"]  # or a card and the results would claim them
        return conditions

    def origin(self) -> dict[str, str | None]:
        location = self.base.pretrained.location
        hub_id = None if location.is_local else location.path
        return {"pretrained": self.base.pretrained.name, "base_model": hub_id}

    def fit(self, training: SystemTraining) -> None:
        from stylegauge.trainers.systems.seq2seq.training import fine_tune

        self.writer, self.rows_used = fine_tune(self, training)
        self.styles = self.writer.styles

    def rewrite(self, texts: Sequence[str], targets: Sequence[str]) -> list[str]:
        return self.writer.rewrite(texts, targets)

    def save(self, folder: Path) -> None:
        self.writer.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        from stylegauge.trainers.systems.seq2seq.writer import Writer

        system = cls(cls.Settings())
        system.writer = Writer.load(folder)
        system.styles = system.writer.styles
        return system

    @classmethod
    def card(cls, conditions: Mapping[str, object]) -> dict[str, str]:
        has_encoder, rank = conditions["has_encoder"], conditions["lora_rank"]
        how = f"with LoRA of rank {rank}, which is merged into these weights" if rank else "whole"
        return {
            "summary": f"{markdown(str(conditions['model']))}, fine-tuned {how}.",
            "data": "on aligned pairs",
            "usage": _USAGE.format(
                auto_class="AutoModelForSeq2SeqLM" if has_encoder else "AutoModelForCausalLM",
                encoding=_CHAT if conditions["has_chat_template"] else _PLAIN,
                after_prompt="" if has_encoder else '[inputs["input_ids"].shape[1] :]',
            ),
            "training": "These are the weights of the last step. Each reference of a row made "
            "a pair.",
            "limits": "It writes only the styles in `rewrite_styles` of its config, and its output "
            f"can change the meaning. It stops after {conditions['max_tokens']} tokens, so give it "
            "a long text sentence by sentence.",
        }
