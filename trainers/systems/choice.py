"""What `--architecture` names: a system of the table, or in Python a class of the user's."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass

from stylegauge.core.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.trainers.settings import check_known, resolve
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.protocol import System, users_classes


def choose_systems(
    architectures: Iterable[str | type[System]], preset: str, overrides: Mapping[str, object]
) -> list[System]:
    """Each of them once, untrained. An override must be a setting of some system."""
    kinds = list(dict.fromkeys(map(_kind, architectures)))
    names = [kind.name for kind in kinds]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two systems are named {repeated[0]!r}. Give each class its own `name`.")
    check_known(overrides, *(kind.Settings for kind in [*SYSTEMS.values(), *kinds]))
    if overrides.get("model") and not any(map(_takes_model, kinds)):
        takers = " or ".join(name for name, kind in SYSTEMS.items() if _takes_model(kind))
        raise UserError(f"{', '.join(names)} would not use --model. Add --architecture {takers}.")
    return [configured(kind, preset, overrides) for kind in kinds]


def _takes_model(kind: type[System]) -> bool:
    return any(each.name == "model" for each in fields(kind.Settings))


def configured(kind: type[System], preset: str, overrides: Mapping[str, object]) -> System:
    """An untrained system, with those of the overrides that are settings of its own."""
    relevant = {each.name: overrides.get(each.name) for each in fields(kind.Settings)}
    return kind(resolve(kind.Settings, preset, relevant))


def _kind(architecture: object) -> type[System]:
    if isinstance(architecture, str):
        return SYSTEMS.choose("--architecture", architecture)
    if not (isinstance(architecture, type) and issubclass(architecture, System)):
        raise UserError(
            f"architecture takes a name ({', '.join(SYSTEMS)}) or a subclass of stylegauge.System, "
            f"not {architecture!r:.60}. Pass the class itself, and its settings as keywords."
        )
    name, called = getattr(architecture, "name", None), architecture.__name__
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise UserError(f"{called} needs a `name` of letters, digits, _ and -: files take it.")
    if SYSTEMS.get(name, architecture) is not architecture:
        raise UserError(f"stylegauge has a system named {name!r}. Give {called} another `name`.")
    if architecture.fit is System.fit or architecture.rewrite is System.rewrite:
        raise UserError(f"{called} needs both a fit() and a rewrite().")
    if not is_dataclass(architecture.Settings):
        raise UserError(f"{called}.Settings must be a dataclass. Put @dataclass above it.")
    return architecture


def code_hash(kind: type[System]) -> str:
    """Tells a user's class from an edited one, so that it never gets the other's runs."""
    if kind._sources is not None:
        return fingerprint(kind._sources)[:16]
    from datasets.fingerprint import Hasher  # it was typed into a notebook or a prompt

    return Hasher.hash(users_classes(kind))
