"""Training settings and their presets. Each field is also a flag. Imports nothing heavy."""

import math
import os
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
    ngram_size: int = setting(
        2, "ngram: the longest n-gram, in words; 3 for robust.", least=1, most=3
    )
    min_texts: int = setting(2, "ngram: an n-gram must be in this many training texts.", least=1)
    svm_c: float = setting(1.0, "ngram: the SVM's C; smaller is smoother.", above=0)
    lowercase: bool = setting(False, "ngram: ignore case.")


NGRAM_MODELS, ROBUST_DEFAULTS = ("ngram", "robust"), {"ngram_size": 3}


@dataclass(frozen=True)
class LoopSettings:
    batch_size: int = setting(
        32, "Rows per pass, over all processes together.", least=1, incidental=True
    )
    accumulation: int = setting(1, "Passes per optimiser step.", least=1, incidental=True)
    max_grad_norm: float = setting(0.0, "Clip gradients to this norm; 0 for never.", least=0)
    group_by_length: bool = setting(True, "Batch texts of like length, to save padding.")
    mixed_precision: str = setting("no", "no, bf16 or fp16.", choices=("no", "bf16", "fp16"))
    checkpoint_steps: int = setting(200, "Steps between checkpoints.", least=1, incidental=True)
    log_with: str = setting(
        "", "accelerate's trackers, such as tensorboard,wandb.", incidental=True
    )

    @property
    def rows_per_step(self) -> int:
        return self.batch_size * self.accumulation


def _of_the_loop(name: str, **presets: Any) -> Any:
    """A setting of the loop, with this model's own `cpu` or `paper` value."""
    inherited = LoopSettings.__dataclass_fields__[name]
    return setting(presets.pop("cpu", inherited.default), **{**inherited.metadata, **presets})


@dataclass(frozen=True)
class TransformerSettings(LoopSettings):
    accumulation: int = _of_the_loop("accumulation", paper=4)
    group_by_length: bool = _of_the_loop("group_by_length", paper=False)
    epochs: int = setting(4, "Passes over the train split.", least=1, paper=50)
    max_steps: int = setting(0, "Train for this many steps instead; 0 for --epochs.", least=0)
    learning_rate: float = setting(3e-4, "AdamW's peak rate.", above=0, paper=2e-5)
    weight_decay: float = setting(0.01, "AdamW's weight decay.", least=0)
    warmup_share: float = setting(0.1, "The share of steps that warm up.", least=0, most=1)
    rate_decay: bool = setting(False, "Lower the rate linearly to 0 after the warm-up.", paper=True)
    max_tokens: int = setting(512, "Longer texts are truncated.", least=3)
    attention_dropout: bool = setting(
        False, "Keep the model's attention dropout; slow on a CPU.", paper=True
    )
    gradient_checkpointing: bool = setting(False, "Trade time for memory.", incidental=True)


# What each architecture adds to reconstruction.
ARCHITECTURES = {
    "baseline": ("L_c", "L_z"),
    "discriminator": ("L_c", "L_z", "L_Dz"),
    "sae": ("L_c", "L_z", "L_cos", "L_cos_other"),
    "sae_discriminator": ("L_c", "L_z", "L_Dz", "L_cos", "L_cos_other"),
}


EDITOR = "editor"  # stylegauge's own, which shares only the loop with the paper's four
TRANSFER_MODELS = (*ARCHITECTURES, EDITOR)


def _of_the_editor(default: Any, help: str, **rules: Any) -> Any:
    return setting(default, f"editor: {help}", editor=True, **rules)


def _second_phase(default: Any, help: str, **rules: Any) -> Any:
    return setting(default, help, second_phase=True, **rules)


@dataclass(frozen=True)
class TransferSettings(LoopSettings):
    batch_size: int = _of_the_loop("batch_size", cpu=64)
    max_grad_norm: float = _of_the_loop("max_grad_norm", cpu=5.0, paper=0.0)
    group_by_length: bool = _of_the_loop("group_by_length", paper=False)
    mixed_precision: str = _of_the_loop(
        "mixed_precision", help="no or bf16.", choices=("no", "bf16")
    )
    vocabulary: int = setting(4000, "The most words that the model knows.", least=1, paper=50_000)
    max_tokens: int = setting(28, "Longer training texts are left out.", least=1, paper=20)
    embedding_size: int = setting(96, "The width of a word.", least=1, paper=100)
    content_size: int = setting(128, "The width of z.", least=1, paper=500)
    style_size: int = setting(32, "The width of a style.", least=1, paper=200)
    attention_size: int = setting(64, "The width of the additive attention.", least=1, paper=700)
    tie_output: bool = setting(True, "Choose words by their embeddings.", paper=False)
    classifier_embedding_size: int = setting(32, "The width of a word in D.", least=1, paper=100)
    classifier_filters: int = setting(32, "D's filters of each width.", least=1, paper=128)
    dropout: float = setting(0.0, "The share of units dropped.", least=0, most=0.9, paper=0.5)
    word_dropout: float = setting(
        0.05, "The share of source words hidden.", least=0, most=0.9, paper=0.0
    )
    word_slips: float = setting(
        0.15, "The share of G's earlier words that are wrong.", least=0, most=0.9, paper=0.0
    )
    rate_decay: bool = setting(
        True, "Lower the rate to 0 over each phase's last half.", paper=False
    )
    reconstruction_steps: int = setting(
        1500, "Steps of the first phase; 0 for its epochs.", least=0, paper=0
    )
    reconstruction_epochs: int = setting(10, "Epochs of the first phase.", least=1)
    reconstruction_rate: float = setting(
        3e-3, "Adam's rate in the first phase.", above=0, paper=5e-4
    )
    transfer_steps: int = _second_phase(
        300, "Steps of the second phase; 0 for its epochs.", least=0, paper=0
    )
    transfer_epochs: int = _second_phase(5, "Epochs of the second phase.", least=1)
    learning_rate: float = _second_phase(
        1e-3, "Adam's rate in the second phase.", above=0, paper=5e-4
    )
    gumbel: bool = _second_phase(True, "Add Gumbel noise to soft words.", paper=False)
    lambda_c: float = _second_phase(0.4, "The weight of L_c.", least=0, paper=0.1)
    lambda_z: float = _second_phase(0.1, "The weight of L_z.", least=0, paper=0.5)
    lambda_dz: float = _second_phase(0.1, "The weight of L_Dz.", least=0, paper=0.5)
    lambda_cos: float = _second_phase(0.1, "The weight of L_cos.", least=0, paper=3000.0)
    lambda_cos_other: float = _second_phase(0.1, "The weight of L_cos⁻.", least=0, paper=3000.0)
    editor_steps: int = _of_the_editor(3600, "the most steps.", least=1)
    editor_epochs: int = _of_the_editor(15, "the most epochs.", least=1)
    editor_size: int = _of_the_editor(192, "the width of each GRU.", least=1)
    editor_phrases: int = _of_the_editor(4800, "the most phrases that it can write.", least=1)
    max_edits: int = _of_the_editor(4, "the most edits of a sentence.", least=1, second_phase=True)
    edit_cost: float = _of_the_editor(
        2.5, "higher keeps more of the source.", least=0, second_phase=True
    )


def result_settings(settings: Any, *without: str) -> dict[str, Any]:
    """Those that can change a result. The others may change between a run and its resumption."""
    kept = (f.name for f in fields(settings) if not {"incidental", *without} & set(f.metadata))
    return {name: getattr(settings, name) for name in ("rows_per_step", *kept)}


def settings_of(architecture: str, settings: TransferSettings, *without: str) -> dict[str, Any]:
    """Those of `result_settings` that this architecture reads."""
    of_the_gru = result_settings(settings, "editor", *without)
    if architecture != EDITOR:
        return of_the_gru
    shared = {
        *result_settings(LoopSettings()),
        "vocabulary",
        "max_tokens",
        "reconstruction_rate",
        "rate_decay",
    }
    every = result_settings(settings, *without)
    return {name: v for name, v in every.items() if name in shared or name not in of_the_gru}


def launcher_settings() -> dict[str, Any]:
    """`accelerate launch --mixed_precision` holds where our own flag is not given."""
    return {"mixed_precision": os.environ.get("ACCELERATE_MIXED_PRECISION")}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def resolve(kind: type[T], preset: str, *overrides: Mapping[str, Any]) -> T:
    """The preset's values, with every override that is not None. The first of two wins."""
    check_choice("--preset", preset, PRESETS)
    known = {f.name: f for f in fields(kind)}  # type: ignore[arg-type]
    given = {name: v for group in overrides[::-1] for name, v in group.items() if v is not None}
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
