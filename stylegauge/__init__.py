"""Is a text style result real? The names in `__all__` are the public interface."""

from importlib import import_module as _import
from typing import TYPE_CHECKING, Any

from stylegauge.errors import UserError as UserError
from stylegauge.version import VERSION

if TYPE_CHECKING:
    from stylegauge.builders.command import build_bible as build_bible
    from stylegauge.builders.command import build_labelled as build_labelled
    from stylegauge.builders.command import build_parallel as build_parallel
    from stylegauge.hub.metrics import load_metric as load_metric
    from stylegauge.metrics.protocol import Metric as Metric
    from stylegauge.metrics.protocol import Rewrites as Rewrites
    from stylegauge.studies.audit.command import audit as audit
    from stylegauge.studies.overlap.command import overlap as overlap
    from stylegauge.studies.publish import publish as publish
    from stylegauge.studies.ratings.command import rate as rate
    from stylegauge.studies.redraw import report as report
    from stylegauge.studies.retrain.command import retrain as retrain
    from stylegauge.studies.returned import StudyResults as StudyResults
    from stylegauge.studies.shortcut.command import shortcut as shortcut
    from stylegauge.trainers.rewrite import transfer as transfer
    from stylegauge.trainers.settings import setting as setting
    from stylegauge.trainers.systems.protocol import System as System
    from stylegauge.trainers.systems.protocol import SystemTraining as SystemTraining

__version__ = VERSION
# Each name is imported when it is first used, so that a command loads only its own code.
_MODULES = {
    **{name: f"studies.{name}.command" for name in ("audit", "overlap", "retrain", "shortcut")},
    "rate": "studies.ratings.command",
    "report": "studies.redraw",
    "StudyResults": "studies.returned",
    "publish": "studies.publish",
    "transfer": "trainers.rewrite",
    "load_metric": "hub.metrics",
    **dict.fromkeys(("build_bible", "build_labelled", "build_parallel"), "builders.command"),
    **dict.fromkeys(("Metric", "Rewrites"), "metrics.protocol"),
    **dict.fromkeys(("System", "SystemTraining"), "trainers.systems.protocol"),
    "setting": "trainers.settings",
}


def _corpus_builders() -> dict[str, str]:
    return {f"build_{name}": name for name in _import("stylegauge.builders.corpora").CORPORA}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return getattr(_import(f"stylegauge.{_MODULES[name]}"), name)
    if name == "__all__":
        return ["UserError", "__version__", *_MODULES, *_corpus_builders()]
    if name.startswith("build_") and name in _corpus_builders():
        return _import("stylegauge.builders.command").corpus_builder(_corpus_builders()[name])
    raise AttributeError(f"module 'stylegauge' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__getattr__("__all__"))
