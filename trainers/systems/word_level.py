"""What the systems that learn their own vocabulary share: settings, rewriting and saving."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from stylegauge.errors import UserError, as_user_error
from stylegauge.trainers.settings import LoopSettings, loop_setting, setting
from stylegauge.trainers.systems.protocol import System

if TYPE_CHECKING:
    from transformers import PreTrainedModel, PreTrainedTokenizerFast

_USAGE = """\
from transformers import AutoModel, AutoTokenizer

model = AutoModel.from_pretrained("PATH_OR_ID", trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained("PATH_OR_ID", trust_remote_code=True)
print(model.rewrite(["It was not good."], to=model.config.id2label[1], tokenizer=tokenizer))"""


@dataclass(frozen=True)
class WordLevelSettings(LoopSettings):
    """The vocabulary, the longest text, and the rate of learning to reconstruct."""

    batch_size: int = loop_setting("batch_size", 64)
    max_grad_norm: float = loop_setting("max_grad_norm", 5.0, paper=0.0)
    group_by_length: bool = loop_setting("group_by_length", True, paper=False)
    mixed_precision: str = loop_setting(
        "mixed_precision", "no", "no or bf16.", choices=("no", "bf16")
    )
    vocabulary: int = setting(4000, "The most words that the model knows.", least=1, paper=50_000)
    max_tokens: int = setting(28, "Longer training texts are left out.", least=1, paper=20)
    rate_decay: bool = setting(
        True, "Lower the rate to 0 over each phase's last half.", paper=False
    )
    reconstruction_rate: float = setting(
        3e-3, "Adam's rate in the first phase.", above=0, paper=5e-4
    )


class WordLevelSystem(System):
    """A system whose `fit` sets a transformers `model` that has a `rewrite`, and a `tokenizer`."""

    model: "PreTrainedModel"
    tokenizer: "PreTrainedTokenizerFast"
    habit = "It mostly swaps single words"  # for its card

    def rewrite(self, texts: Sequence[str], targets: Sequence[str]) -> list[str]:
        outputs: dict[int, str] = {}
        for style in dict.fromkeys(targets):
            rows = [row for row, target in enumerate(targets) if target == style]
            rewrites = self.model.rewrite([texts[row] for row in rows], style, self.tokenizer)
            outputs.update(zip(rows, rewrites, strict=True))
        return [outputs[row] for row in range(len(texts))]

    def save(self, folder: Path) -> None:
        from stylegauge.trainers.pretrained import save_pretrained

        save_pretrained(self.model, self.tokenizer, folder)

    @classmethod
    def load(cls, folder: Path | str, revision: str | None = None) -> Self:
        """Through our own registered classes: no code from the model's folder runs."""
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        from stylegauge.inference.loading import load_pretrained, process_device
        from stylegauge.trainers.pretrained import REWRITERS

        path, options = str(folder), {"revision": revision, "trust_remote_code": False}
        system = cls(cls.Settings())
        with as_user_error():
            config = load_pretrained(AutoConfig, path, **options)
            if type(config) not in [model.config_class for model in REWRITERS]:
                raise UserError(
                    f"{path} is a {config.model_type} model. Give one that "
                    "trainers/transfer.py or `stylegauge retrain --keep-models` saved."
                )
            system.model = load_pretrained(AutoModel, path, **options).to(process_device())
            system.tokenizer = load_pretrained(AutoTokenizer, path, **options)
        system.styles = list(config.label2id)
        return system

    @classmethod
    def card(cls, conditions: Mapping[str, object]) -> dict[str, str]:
        return super().card(conditions) | {
            "usage": _USAGE,
            "training": "These are the weights of the last step.",
            "limits": f"{cls.habit}, and its output can be ungrammatical or change the meaning.\n"
            "It usually copies words that it does not know, and rewrites a text of over "
            f"{conditions['max_tokens']} tokens piece by piece.",
        }
