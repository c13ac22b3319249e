"""`stylegauge.load_metric`."""

from typing import Any

from stylegauge.arguments import as_name
from stylegauge.progress import activity


def load_metric(name: str, **options: Any) -> Any:
    """One of stylegauge's `evaluate` metrics, with no download. `options` are `evaluate.load`'s."""
    with activity("load metric"):
        import evaluate

        from stylegauge.hub.metrics import metric_folder

        name = as_name("name", name)
        return evaluate.load(str(metric_folder(name) / f"{name}.py"), **options)
