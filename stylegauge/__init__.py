"""Is a text style result real? The names in `__all__` are the public interface."""

from stylegauge.api import (
    audit,
    build_bible,
    build_labelled,
    build_parallel,
    build_yelp,
    load_metric,
    overlap,
    publish,
    report,
    retrain,
    shortcut,
    transfer,
)
from stylegauge.core.errors import UserError
from stylegauge.core.version import VERSION as __version__

__all__ = [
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
    "shortcut",
    "transfer",
]
