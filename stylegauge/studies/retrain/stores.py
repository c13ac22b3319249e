"""Where a retrain study files each system's runs: under conditions that name no other system."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from stylegauge.builders.loading import Split
from stylegauge.files.storage import read_json
from stylegauge.studies.runs import RunStore, stored_folders
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.choice import code_hash
from stylegauge.trainers.systems.protocol import System

# Release 0.1.0 filed these two families together, and reported the settings of both whichever it
# trained. Each is given with one of its systems.
_FILED_TOGETHER = {"gru": "baseline", "editor": "editor"}


class Setup(NamedTuple):
    """A system, under one of its prompts if it has any."""

    architecture: str
    prompt: str


def run_stores(
    systems: Mapping[Setup, System],
    train: Split,
    data: Mapping[str, object],
    out: Path,
    overwrite: bool,
) -> dict[Setup, RunStore]:
    """A store per system and prompt. `data` are the conditions that hold for them all."""
    families = {
        setup: ".".join(filter(None, [_family(type(system)), setup.prompt]))
        for setup, system in systems.items()
    }
    conditions = {
        families[setup]: _conditions(system, train) | dict(data)
        for setup, system in systems.items()
    }
    stores = {}
    files = [folder / "conditions.json" for folder in stored_folders(out)]
    released = [read_json(path) for path in files if path.is_file()]
    if released and (together := [family for family in _FILED_TOGETHER if family in conditions]):
        wanted = {key: value for family in together for key, value in conditions[family].items()}
        # There are two while an --overwrite is unfinished.
        stored = max(released, key=lambda stored: stored | wanted == stored)
        stores = dict.fromkeys(together, RunStore(out, stored | wanted, overwrite))
    for family in [family for family in conditions if family not in stores]:
        stores[family] = RunStore(out, conditions[family], overwrite, family)
    return {setup: stores[family] for setup, family in families.items()}


def reported_with(systems: Sequence[System]) -> list[type[System]]:
    """The systems whose settings stand in the results beside these, for the keys of 0.1.0."""
    families = {_family(type(system)) for system in systems}
    missing = [SYSTEMS[name] for family, name in _FILED_TOGETHER.items() if family not in families]
    return missing if len(missing) < len(_FILED_TOGETHER) else []


def _conditions(system: System, train: Split) -> dict[str, object]:
    code = {} if system.name in SYSTEMS else {"code": code_hash(type(system))}
    read = system.data_hash(train)  # more than texts and labels, where it learns from pairs
    return system.conditions() | code | ({} if read == train.content_hash() else {"pairs": read})


def _family(kind: type[System]) -> str:
    """Systems with a shared start are filed together, under the class that has their settings."""
    if kind.name not in SYSTEMS:
        return f"user.{kind.name}"
    if kind.shared_start is None:
        return kind.name
    return next(vars(base) for base in kind.__mro__ if "Settings" in vars(base)).get(
        "name", kind.name
    )
