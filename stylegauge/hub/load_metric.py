"""`stylegauge.load_metric`."""

from typing import Any

from stylegauge.arguments import (
    checked,
)


@checked
def load_metric(name: str, **options: Any) -> Any:
    """One of stylegauge's `evaluate` metrics, with no download. `options` are `evaluate.load`'s."""
    import evaluate

    from stylegauge.hub.metrics import metric_folder

    return evaluate.load(str(metric_folder(name) / f"{name}.py"), **options)
