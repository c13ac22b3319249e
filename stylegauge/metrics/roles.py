"""The MODEL of a metric that has several: ROLE:MODEL,ROLE:MODEL, or the models in order."""

import os
from collections.abc import Collection, Mapping
from typing import TypeVar

from stylegauge.errors import UserError

Default = TypeVar("Default")


def models_by_role(
    metric: str, argument: str | os.PathLike[str], defaults: Mapping[str, Default]
) -> dict[str, str | Default]:
    """A role that `argument` leaves out keeps its default."""
    roles, parts = list(defaults), [part.strip() for part in os.fspath(argument).split(",")]
    named = [part.partition(":") for part in parts]
    if all(role in roles and model for role, _, model in named):
        chosen: dict[str, str] = {}
        for role, _, model in named:
            if chosen.setdefault(role, model) != model:
                raise UserError(
                    f"{metric} has two {role} models, {chosen[role]} and {model}. Give one."
                )
        return {**defaults, **chosen}
    if parts == [""]:
        return dict(defaults)
    if len(parts) == len(roles) and all(parts) and not any(role in roles for role, *_ in named):
        return dict(zip(roles, parts, strict=True))
    raise UserError(
        f"{metric} has a model for each of: {', '.join(roles)}. Name those that you change, as in "
        f"--metric {metric}={roles[-1]}:MODEL, with commas between them."
    )


def without_settings(argument: str, names: Collection[str]) -> tuple[str, dict[str, list[str]]]:
    """The parts that name models, and the values of each SETTING:VALUE among them."""
    models, settings = [], dict[str, list[str]]()
    for part in argument.split(","):
        name, colon, value = part.strip().partition(":")
        if colon and name in names:
            settings.setdefault(name, []).append(value)
        else:
            models.append(part)
    return ",".join(models), settings
