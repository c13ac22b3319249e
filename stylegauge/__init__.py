"""Is a text style result real? The names in `__all__` are the public interface."""

from stylegauge.api.audit import audit
from stylegauge.api.build import build_bible, build_labelled, build_parallel, build_yelp
from stylegauge.api.load_metric import load_metric
from stylegauge.api.overlap import overlap
from stylegauge.api.publish import publish
from stylegauge.api.report import report
from stylegauge.api.retrain import retrain
from stylegauge.api.shortcut import shortcut
from stylegauge.api.transfer import transfer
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
    "build_yelp",
    "load_metric",
    "overlap",
    "publish",
    "report",
    "retrain",
    "setting",
    "shortcut",
    "transfer",
]
