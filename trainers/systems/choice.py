"""What `--architecture` names: a system of the table, or in Python a class of the user's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from types import MappingProxyType

from stylegauge.errors import UserError
from stylegauge.files.storage import fingerprint
from stylegauge.trainers.settings import check_known, flag, has_preset, resolve
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.protocol import System, users_classes


def choose_systems(
    architectures: Sequence[str | type[System]],
    preset: str,
    overrides: Mapping[str, object],
    inherited: Mapping[str, object] = MappingProxyType({}),
) -> list[System]:
    """Each of them once, untrained. An override must be a setting that one of them reads, unless
    it is among those `inherited` from the work that is to go on."""
    kinds, unused = _kinds(architectures), unused_settings(architectures, overrides)
    systems = [configured(kind, preset, {**overrides, **inherited}) for kind in kinds]
    if not any(has_preset(kind.Settings, preset) for kind in kinds):
        raise UserError(f"{_names(kinds)} has no --preset {preset}. Leave it out.")
    for name, complaint in unused.items():
        if name not in inherited:
            takers = [other for other, kind in SYSTEMS.items() if name in kind.settings_read()]
            raise UserError(
                f"{complaint} Add --architecture {' or '.join(takers)}, or leave it out."
            )
    return systems


def unused_settings(
    architectures: Sequence[str | type[System]], overrides: Mapping[str, object]
) -> dict[str, str]:
    """The overrides that only other systems read, each with a sentence that says so."""
    kinds = _kinds(architectures)
    check_known(overrides, *(kind.Settings for kind in [*SYSTEMS.values(), *kinds]))
    read = {name for kind in kinds for name in kind.settings_read()}
    return {
        name: f"{_names(kinds)} would not use {flag(name)}."
        for name, value in overrides.items()
        if not (name in read or value is None or _is_a_default(name, value))
    }


def _kinds(architectures: Sequence[str | type[System]]) -> list[type[System]]:
    kinds = list(dict.fromkeys(map(_kind, architectures)))
    names = [kind.name for kind in kinds]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two systems are named {repeated[0]!r}. Give each class its own `name`.")
    return kinds


def _names(kinds: Sequence[type[System]]) -> str:
    return ", ".join(kind.name for kind in kinds)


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
