"""Training settings and their presets. Each field is also a flag. Imports nothing heavy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from stylegauge.core.errors import UserError, check_choice

PRESETS = ("cpu", "paper")
T = TypeVar("T")


def setting(default: Any, help: str, **rules: Any) -> Any:
    """`rules`: least, above, most, choices, and `paper`, the value in that preset."""
    return field(default=default, metadata={"help": help, **rules})


@dataclass(frozen=True)
class NgramSettings:
    ngram_size: int = setting(2, "ngram: the longest n-gram, in words.", least=1, most=3)
    min_texts: int = setting(2, "ngram: an n-gram must be in this many training texts.", least=1)
    svm_c: float = setting(1.0, "ngram: the SVM's C; smaller is smoother.", above=0)
    lowercase: bool = setting(False, "ngram: ignore case.")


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
