"""A model's settings: options whose defaults a preset may change. Imports nothing heavy."""

import os
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, ClassVar, Protocol, TypeVar, Unpack

from stylegauge.arguments import listed
from stylegauge.errors import UserError
from stylegauge.options import Limits, checked_value, flag

PRESETS = ("cpu", "paper")
PROBE_EVERY = {"cpu": 2, "paper": 5}
Value = TypeVar("Value", bool, int, float, str)


class AnySettings(Protocol):
    """A frozen dataclass, each of whose fields has a bool, int, float or str as its default."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]


Chosen = TypeVar("Chosen", bound=AnySettings)


class SettingRules(Limits, total=False):
    """What a setting may declare beside its default, its help and its limits."""

    paper: object  # its value under --preset paper
    variable: str  # an environment variable that holds where the flag is not given
    incidental: bool  # it changes no result, so a training may resume with another value
    second_phase: bool  # it is first read after the checkpoint of a first phase
    unless: str  # another setting, which takes its place where that is not 0


def setting(default: Value, help: str, **rules: Unpack[SettingRules]) -> Value:
    """A field of a system's or classifier's `Settings`, with its flag's help and its limits."""
    return field(default=default, metadata={"help": help, **rules})


def repeated_setting(help: str) -> tuple[str, ...]:
    """A setting whose flag may be given several times, and that takes a list in Python."""
    return field(default=(), metadata={"help": help, "repeats": True})


@dataclass(frozen=True)
class NoSettings:
    """The settings of a model that has none."""


@dataclass(frozen=True)
class LoopSettings:
    """What every model that trains in `loop.py` can be told."""

    batch_size: int = setting(
        32, "Rows per pass, over all processes together.", least=1, incidental=True
    )
    accumulation: int = setting(1, "Passes per optimiser step.", least=1, incidental=True)
    max_grad_norm: float = setting(0.0, "Clip gradients to this norm; 0 for never.", least=0)
    group_by_length: bool = setting(True, "Batch texts of like length, to save padding.")
    mixed_precision: str = setting(
        "no",
        "no, bf16 or fp16.",
        choices=("no", "bf16", "fp16"),
        variable="ACCELERATE_MIXED_PRECISION",
    )
    checkpoint_steps: int = setting(200, "Steps between checkpoints.", least=1, incidental=True)
    log_with: str = setting(
        "", "accelerate's trackers, such as tensorboard,wandb.", incidental=True
    )

    @property
    def rows_per_step(self) -> int:
        return self.batch_size * self.accumulation


def loop_setting(name: str, default: Value, help: str = "", **rules: Unpack[SettingRules]) -> Value:
    """A setting of the loop, with one model's default, help or rules in place of the loop's."""
    inherited = LoopSettings.__dataclass_fields__[name].metadata
    return field(
        default=default, metadata={**inherited, "help": help or inherited["help"], **rules}
    )


def result_settings(settings: AnySettings, *without: str) -> dict[str, object]:
    """Those that can change a result, less any that declare a rule in `without`."""
    kept = [f for f in fields(settings) if not any(map(f.metadata.get, ("incidental", *without)))]
    names = ["rows_per_step"] if isinstance(settings, LoopSettings) else []
    return {name: getattr(settings, name) for name in names + [f.name for f in kept]}


def has_preset(kind: type[AnySettings], preset: str) -> bool:
    """Whether choosing it changes anything. The first is every setting's default."""
    return preset == PRESETS[0] or any(preset in each.metadata for each in fields(kind))


def check_known(overrides: Mapping[str, object], *kinds: type[AnySettings]) -> None:
    """Refuse an override that none of these settings has."""
    known = dict.fromkeys(each.name for kind in kinds for each in fields(kind))
    for name, value in overrides.items():
        if value is not None and name not in known:
            cure = f"Its settings are: {', '.join(map(flag, known))}." if known else "It has none."
            raise UserError(f"{flag(name)} is not a setting of this model. {cure}")


def resolve(
    kind: type[Chosen], preset: str, overrides: Mapping[str, object] | None = None
) -> Chosen:
    """The preset's values, with each override that is not None."""
    overrides = overrides or {}
    check_known(overrides, kind)
    values: dict[str, object] = {}
    for each in fields(kind):
        if each.metadata.get("repeats"):
            several = listed(overrides.get(each.name))
            values[each.name] = tuple(checked_value(each.name, one, str, {}) for one in several)
            continue
        if not isinstance(each.default, bool | int | float | str):
            raise UserError(
                f"The setting {each.name} needs a bool, int, float or str as its default."
            )
        rules, value = each.metadata, overrides.get(each.name)
        if value is None and "variable" in rules:
            value = os.environ.get(rules["variable"])
        if value is None:
            value = rules.get(preset, each.default)
        values[each.name] = checked_value(each.name, value, type(each.default), rules)
    _check_none_is_overruled(kind, values, overrides)
    return kind(**values)


def _check_none_is_overruled(
    kind: type[AnySettings], values: Mapping[str, object], overrides: Mapping[str, object]
) -> None:
    """A script may spell out both settings, where it leaves the overruled one at its default."""
    for each in fields(kind):
        other, value = each.metadata.get("unless"), overrides.get(each.name)
        if not other or value is None or not values[other]:
            continue
        if value != each.default or overrides.get(other) is None:
            raise UserError(
                f"{flag(each.name)} has no effect while {flag(other)} is {values[other]}. Give "
                f"{flag(other)} 0, or leave it out."
            )
