"""What `--metric` names."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy

from stylegauge.arguments import PathLike, listed
from stylegauge.errors import UserError
from stylegauge.metrics import METRICS
from stylegauge.metrics.protocol import Metric, Metrics
from stylegauge.text.language import ENGLISH

_CURES = {
    "judge": "a judge. Give --to with a built-in style or with --judge, or give --dataset or "
    "--style-examples",
    "references": "human rewrites. Give --reference, or a --dataset that has them",
}


def choose_metrics(
    arguments: Iterable[Metrics],
    available: Collection[str],
    languages: Callable[[], tuple[str, ...]] = lambda: ENGLISH,
) -> list[tuple[Metric, PathLike | None]]:
    """The default metrics that the data allows and those asked for, each with its model.

    `available` holds the needs that can be met. No model is loaded yet.
    """
    models: dict[str, PathLike | None] = {}
    of_the_user: list[tuple[Metric, PathLike | None]] = []
    for argument in arguments:
        for each in argument.items() if isinstance(argument, Mapping) else listed(argument):
            each = each() if isinstance(each, type) and issubclass(each, Metric) else each
            if isinstance(each, Metric):
                of_the_user.append((copy(each), each.default_model))
                continue
            name, model = _name_and_model(each)
            if own := METRICS[name].one_for(model):
                of_the_user.append((own, model))
                continue
            if model and models.get(name) not in (None, model):
                raise UserError(f"{name} has two models, {models[name]} and {model}. Give one.")
            models[name] = model or models.get(name)
    for name in list(models):
        for companion in METRICS[name].comes_with:
            models.setdefault(companion, None)
    chosen = [
        (kind(), models.get(name) or _default_model(kind, languages))
        for name, kind in METRICS.items()
        if name in models or (kind.is_default and set(kind.needs) <= set(available))
    ]
    for metric, _ in [*chosen, *of_the_user]:
        if not isinstance(getattr(metric, "name", None), str):
            raise UserError(f"Give {type(metric).__name__} a `name`: its key in the results.")
        if type(metric).score is Metric.score and not metric.comes_with:
            raise UserError(f"Give {metric.name} a method score(self, rewrites).")
        if isinstance(metric.needs, str):
            raise UserError(f"Write the needs of {metric.name} as a tuple: ({metric.needs!r},).")
        metric.needs = (*metric.needs, *(n for n in metric.uses_if_given if n in available))
        if missing := [need for need in metric.needs if need not in available]:
            check = _CURES.get(missing[0], f"{missing[0]!r}. Choose from: {', '.join(_CURES)}")
            raise UserError(f"The metric {metric.name} needs {check}.")
    return [*chosen, *of_the_user]


def _default_model(kind: type[Metric], languages: Callable[[], tuple[str, ...]]) -> str | None:
    is_foreign = kind.multilingual_model and languages() != ENGLISH
    return kind.multilingual_model if is_foreign else kind.default_model


def _name_and_model(argument: object) -> tuple[str, PathLike | None]:
    match argument:
        case str() if not argument.endswith("="):
            name, _, model = argument.partition("=")
        case (str() as name, str() | os.PathLike() | None as model):
            pass
        case _:
            raise UserError(f"--metric takes NAME[=MODEL] or a Metric, not {argument!r:.60}.")
    kind = METRICS.choose("--metric", name)
    if kind.default_model is None and model:
        if kind.comes_with:
            whole = kind.comes_with[0]
            raise UserError(f"{name} comes with {whole}. Give --metric {whole}=MODEL.")
        raise UserError(f"The metric {name} takes no model. A style classifier is a --judge.")
    return name, model or None
