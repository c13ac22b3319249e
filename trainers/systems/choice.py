"""What `--architecture` names: a system of the table, or in Python a class of the user's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass

from stylegauge.errors import UserError
from stylegauge.files.migrations.earlier_defaults import Resumed
from stylegauge.files.storage import fingerprint
from stylegauge.progress import log
from stylegauge.trainers.settings import check_known, flag, has_preset, resolve
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.protocol import System, users_classes


def choose_systems(
    architectures: Iterable[str | type[System]], preset: str, overrides: Mapping[str, object]
) -> list[System]:
    """Each of them once, untrained. An override must be a setting that one of them reads."""
    kinds = list(dict.fromkeys(map(_kind, architectures)))
    names = [kind.name for kind in kinds]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two systems are named {repeated[0]!r}. Give each class its own `name`.")
    check_known(overrides, *(kind.Settings for kind in [*SYSTEMS.values(), *kinds]))
    systems = [configured(kind, preset, overrides) for kind in kinds]
    if not any(has_preset(kind.Settings, preset) for kind in kinds):
        raise UserError(f"{', '.join(names)} has no --preset {preset}. Leave it out.")
    _check_all_are_read(kinds, overrides)
    return systems


def _check_all_are_read(kinds: Sequence[type[System]], overrides: Mapping[str, object]) -> None:
    read = {name for kind in kinds for name in kind.settings_read()}
    for name, value in (overrides.given if isinstance(overrides, Resumed) else overrides).items():
        if name in read or value is None or _is_a_default(name, value):
            continue
        fault = f"{', '.join(kind.name for kind in kinds)} would not use {flag(name)}."
        if isinstance(overrides, Resumed):
            log.warning(f"{fault} It is ignored, as it was when this work was begun.")
            continue
        takers = [other for other, kind in SYSTEMS.items() if name in kind.settings_read()]
        raise UserError(f"{fault} Add --architecture {' or '.join(takers)}, or leave it out.")


def _is_a_default(name: str, value: object) -> bool:
    """Which asks for nothing, as in a script that spells out every setting of every system."""
    declared = (each for kind in SYSTEMS.values() for each in fields(kind.Settings))
    defaults = [each.default for each in declared if each.name == name]
    return bool(defaults) and all((() if value == [] else value) == each for each in defaults)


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
