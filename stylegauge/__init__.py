"""Is a text style result real? The names in `__all__` are the public interface."""

from collections.abc import Callable as _Callable

from stylegauge.api import build as _build
from stylegauge.api.audit import audit
from stylegauge.api.build import build_bible, build_labelled, build_parallel
from stylegauge.api.load_metric import load_metric
from stylegauge.api.overlap import overlap
from stylegauge.api.publish import publish
from stylegauge.api.report import report
from stylegauge.api.retrain import retrain
from stylegauge.api.shortcut import shortcut
from stylegauge.api.transfer import transfer
from stylegauge.builders.corpora import CORPORA as _CORPORA
from stylegauge.cards.records import DatasetManifest as _Manifest
from stylegauge.core.errors import UserError
from stylegauge.core.version import VERSION as __version__
from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.trainers.settings import setting
from stylegauge.trainers.systems.protocol import System, SystemTraining

__all__ = [
    "Metric",
    "Rewrites",
    "System",
    "SystemTraining",
    "UserError",
    "__version__",
    "audit",
    "build_bible",
    "build_labelled",
    "build_parallel",
    "load_metric",
    "overlap",
    "publish",
    "report",
    "retrain",
    "setting",
    "shortcut",
    "transfer",
]
__all__ += [f"build_{name}" for name in _CORPORA]


def __getattr__(name: str) -> _Callable[..., _Manifest]:
    """`build_yelp`, and the like for each named corpus."""
    if name.startswith("build_") and (corpus := name.removeprefix("build_")) in _CORPORA:
        return _build.corpus_builder(corpus)
    raise AttributeError(f"module 'stylegauge' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
