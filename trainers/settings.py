"""Training settings and their presets. Each field is also a flag. Imports nothing heavy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from stylegauge.core.errors import UserError, check_choice

PRESETS = ("cpu", "paper")
PROBE_EVERY = {"cpu": 2, "paper": 5}
T = TypeVar("T")


def setting(default: Any, help: str, **rules: Any) -> Any:
    """`rules`: least, above, most, choices, `paper` (the value in that preset), and
    `incidental` for a setting that changes no result."""
    return field(default=default, metadata={"help": help, **rules})


@dataclass(frozen=True)
class NgramSettings:
    ngram_size: int = setting(2, "ngram: the longest n-gram, in words.", least=1, most=3)
    min_texts: int = setting(2, "ngram: an n-gram must be in this many training texts.", least=1)
    svm_c: float = setting(1.0, "ngram: the SVM's C; smaller is smoother.", above=0)
    lowercase: bool = setting(False, "ngram: ignore case.")


@dataclass(frozen=True)
class LoopSettings:
    batch_size: int = setting(32, "Rows per pass, over all processes together.", least=1)
    accumulation: int = setting(1, "Passes per optimiser step.", least=1)
    max_grad_norm: float = setting(1.0, "Clip gradients to this norm; 0 for never.", least=0)
    group_by_length: bool = setting(True, "Batch texts of like length, to save padding.")
    mixed_precision: str = setting("no", "no, bf16 or fp16.", choices=("no", "bf16", "fp16"))
    checkpoint_steps: int = setting(200, "Steps between checkpoints.", least=1, incidental=True)
    log_with: str = setting(
        "", "accelerate's trackers, such as tensorboard,wandb.", incidental=True
    )

    @property
    def rows_per_step(self) -> int:
        return self.batch_size * self.accumulation


def _with_paper(name: str, value: Any) -> Any:
    """A setting of the loop, with this model's value in the `paper` preset."""
    inherited = LoopSettings.__dataclass_fields__[name]
    return setting(inherited.default, **inherited.metadata, paper=value)


@dataclass(frozen=True)
class TransformerSettings(LoopSettings):
    accumulation: int = _with_paper("accumulation", 4)
    max_grad_norm: float = _with_paper("max_grad_norm", 0.0)
    group_by_length: bool = _with_paper("group_by_length", False)
    epochs: int = setting(4, "Passes over the train split.", least=1, paper=50)
    max_steps: int = setting(0, "Train for this many steps instead; 0 for --epochs.", least=0)
    learning_rate: float = setting(3e-4, "AdamW's peak rate.", above=0, paper=2e-5)
    weight_decay: float = setting(0.01, "AdamW's weight decay.", least=0)
    warmup_share: float = setting(0.1, "The share of steps that warm up.", least=0, most=1)
    max_tokens: int = setting(512, "Longer texts are truncated.", least=3)
    attention_dropout: bool = setting(
        False, "Keep the model's attention dropout; slow on a CPU.", paper=True
    )
    gradient_checkpointing: bool = setting(False, "Trade time for memory.", incidental=True)


def result_settings(settings: Any) -> dict[str, Any]:
    """Those that can change a result. The others may change between a run and its resumption."""
    return {
        f.name: getattr(settings, f.name)
        for f in fields(settings)
        if "incidental" not in f.metadata
    }


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def resolve(kind: type[T], preset: str, overrides: Mapping[str, Any]) -> T:
    """The preset's values, with every override that is not None."""
    check_choice("--preset", preset, PRESETS)
    known = {f.name: f for f in fields(kind)}  # type: ignore[arg-type]
    given = {name: value for name, value in overrides.items() if value is not None}
    for name, value in given.items():
        if name not in known:
            raise UserError(
                f"{flag(name)} is not a setting of this model. "
                f"Its settings are: {', '.join(map(flag, known))}."
            )
        given[name] = _checked(name, value, type(known[name].default), known[name].metadata)
    chosen = {name: f.metadata[preset] for name, f in known.items() if preset in f.metadata}
    return kind(**chosen | given)


def _checked(name: str, value: Any, kind: type, rules: Mapping[str, Any]) -> Any:
    value = value.item() if hasattr(value, "item") else value  # numpy's numbers
    if kind is float and isinstance(value, int):
        value = float(value)
    if not isinstance(value, kind) or (isinstance(value, float) and not math.isfinite(value)):
        raise UserError(f"{flag(name)} must be of type {kind.__name__}, not {value!r}.")
    if "choices" in rules:
        check_choice(flag(name), value, rules["choices"])
    for rule, words, holds in (
        ("least", "at least", lambda limit: value >= limit),
        ("above", "above", lambda limit: value > limit),
        ("most", "at most", lambda limit: value <= limit),
    ):
        if rule in rules and not holds(rules[rule]):
            raise UserError(f"{flag(name)} must be {words} {rules[rule]}, not {value}.")
    return value
