"""Any module of the `evaluate` library, as a metric of an audit."""

import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from stylegauge.arguments import PathLike
from stylegauge.errors import UserError, check_choice, first_line
from stylegauge.files.location import locate
from stylegauge.metrics import METRICS
from stylegauge.metrics.protocol import Metric, Rewrites, Workload
from stylegauge.stats.scores import RowScores, by_jackknife

_INPUTS = ("predictions", "references", "sources", "target_styles")
_USUAL_KEYS = ("scores", "score", "f1", "mean_score")
_LOWER_IS_BETTER = re.compile("perplex|toxic|error|distance|loss")
_PROBE_ROWS = 8


class EvaluateModule(Metric):
    """An `evaluate` module. Its argument is MODULE[,SETTING:VALUE...].

    MODULE is a folder, or a Hub id with `--trust-remote-code`. It gets whichever of `predictions`,
    `references`, `sources` and `target_styles` it declares. A score of the whole corpus gets its
    interval from a jackknife, so the module then runs about 40 times for each run. Only local
    modules have been tried.

    - `key:NAME` picks the score among its results.
    - `direction:high` or `direction:low` says which end is better, where a trial with the
      references cannot tell.
    - `config:NAME` is its configuration, and `name:NAME` renames the metric.
    - Any other setting is passed to its `compute`.
    """

    name, default_model, places = "evaluate", "", 3
    reads_typography = True

    @classmethod
    def one_for(cls, model: PathLike | None) -> "EvaluateModule":
        """It takes the module's name, so that an audit can have several."""
        if not model:
            raise UserError(
                "Give --metric evaluate=MODULE, with a folder or a Hub id. The metric then has "
                "the name of that module, for --axis too."
            )
        module, settings = _parsed(model)
        own = Path(module.partition("@")[0]).resolve().name.removesuffix(".py")
        metric = cls()
        metric.name = str(settings.get("name") or f"{'evaluate_' * (own in METRICS)}{own}")
        return metric

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        module, self._options = _parsed(model)
        self._options.pop("name", None)
        self._key, self._direction = (self._options.pop(n, None) for n in ("key", "direction"))
        check_choice(f"direction of {self.name}", self._direction or "high", ("high", "low"))
        self._config = self._options.pop("config", None)
        self._module, self.model_name = _opened(module, self._config, trust_remote_code)
        forms = self._module.features
        forms = forms if isinstance(forms, list) else [forms]
        self._inputs = list(forms[0])
        if unknown := [name for name in self._inputs if name not in _INPUTS]:
            raise UserError(
                f"{self.model_name} needs the input {unknown[0]}, and an audit has only: "
                f"{', '.join(_INPUTS)}. Compute it yourself, and give it with --score."
            )
        self._takes_lists = any(hasattr(form.get("references"), "feature") for form in forms)
        self.needs = ("references",) if "references" in self._inputs else ()

    def prepare(self, workload: Workload) -> None:
        """A few rows show what it returns, and whether it counts up or down."""
        self._sources, self._targets = workload.sources, workload.targets
        if self.needs and not any(workload.references):
            raise UserError(f"The metric {self.name} needs human rewrites. Give --reference.")
        if "target_styles" in self._inputs and not self._targets:
            raise UserError(f"The metric {self.name} needs the target style. Give --to STYLE.")
        rows = self._rows(workload.references)[:_PROBE_ROWS]
        good = [
            [*texts, source][0]
            for texts, source in zip(workload.references, self._sources, strict=True)
        ]
        result = self._result(good, workload.references, rows)
        self._key = self._key or _usual_key(result, len(rows), self.name)
        check_choice(f"key of {self.name}", self._key, result)
        self.has_row_values = np.ndim(result[self._key]) > 0
        if self._direction is None:
            moved = dict(zip(rows, np.roll(rows, 1), strict=True))
            bad = [good[moved.get(row, row)] for row in range(len(good))]
            gain = self._value(good, workload.references, rows) - self._value(
                bad, workload.references, rows
            )
            compares = bool({"references", "sources"} & {*self._inputs}) and not np.isclose(gain, 0)
            is_low = gain < 0 if compares else _LOWER_IS_BETTER.search(f"{self.name} {self._key}")
            self._direction = "low" if is_low else "high"
        self.higher_is_better = self._direction == "high"

    def _rows(self, references: Sequence[Sequence[str]]) -> list[int]:
        return [row for row in range(len(self._sources)) if not self.needs or references[row]]

    def _result(
        self, run: Sequence[str], references: Sequence[Sequence[str]], rows: Sequence[int]
    ) -> dict[str, Any]:
        def cell(name: str, row: int) -> object:
            if name == "references":
                return list(references[row]) if self._takes_lists else references[row][0]
            return {"predictions": run, "sources": self._sources}.get(name, self._targets or ())[
                row
            ]

        inputs = {name: [cell(name, row) for row in rows] for name in self._inputs}
        try:
            return dict(self._module.compute(**inputs, **self._options))
        except Exception as error:  # the module may raise anything
            raise UserError(
                f"{self.model_name} failed ({first_line(error)}). Give it any setting that it "
                "needs, as in --metric evaluate=MODULE,lang:en."
            ) from error

    def _value(
        self, run: Sequence[str], references: Sequence[Sequence[str]], rows: Sequence[int]
    ) -> float:
        return float(np.mean(self._numbers(run, references, rows))) if len(rows) else np.nan

    def _numbers(
        self, run: Sequence[str], references: Sequence[Sequence[str]], rows: Sequence[int]
    ) -> np.ndarray:
        found = self._result(run, references, rows)[str(self._key)]
        if not _is_score(found, len(rows)):
            raise UserError(
                f"The result {self._key} of {self.model_name} is neither a number nor one per row. "
                "Name another, as in --metric evaluate=MODULE,key:NAME."
            )
        return np.array(found, float)

    def score(self, rewrites: Rewrites) -> np.ndarray | RowScores:
        rows = self._rows(rewrites.references)
        if not self.has_row_values:
            of_runs: list[Callable[[Sequence[int]], float]] = [
                partial(self._value, run, rewrites.references) for run in rewrites.runs
            ]
            return by_jackknife(of_runs, rewrites.sources, rows)
        values = np.full((len(rewrites.runs), len(rewrites.sources)), np.nan)
        values[:, rows] = [self._numbers(run, rewrites.references, rows) for run in rewrites.runs]
        return values

    def signature(self, rewrites: Rewrites) -> str:
        """A setting's value may be a path, of which only the end is told."""
        first = "first" if self.needs and not self._takes_lists else None
        parts = {"module": self.model_name, "config": self._config, "key": self._key}
        parts |= {"direction": self._direction, "references": first, **self._options}
        return "|".join(
            f"{name}:{Path(str(value)).name if os.path.isabs(str(value)) else value}"  # noqa: PTH117
            for name, value in parts.items()
            if value is not None
        )


def _parsed(argument: PathLike) -> tuple[str, dict[str, Any]]:
    module, *parts = [part.strip() for part in os.fspath(argument).split(",")]
    settings = {}
    for name, colon, value in (part.partition(":") for part in parts):
        if not (colon and name.isidentifier()):
            raise UserError(f"After its module, evaluate takes SETTING:VALUE, not {name!r}.")
        settings[name] = value
        with suppress(ValueError):  # a number, true or false
            settings[name] = json.loads(value)
    return module, settings


def _opened(module: str, config: str | None, trust_remote_code: bool) -> tuple[Any, str]:
    """The module, and a name for it that holds no local path."""
    import evaluate

    path, revision = Path(module).expanduser(), None
    if path.is_file():
        module, name = str(path), path.stem
    elif (location := locate(module, "module")).is_local:
        module, name = str(path.resolve() / f"{location.name}.py"), location.name
    elif trust_remote_code:
        module, name, revision = location.path, location.name, location.revision
    else:
        raise UserError(
            f"{module} is code from the Hub. If you trust it, pass --trust-remote-code (in "
            "Python, trust_remote_code=True)."
        )
    try:
        return evaluate.load(module, config, revision=revision, keep_in_memory=True), name
    except Exception as error:
        raise UserError(
            f"Cannot load the evaluate module {name} ({first_line(error)}). Install what it "
            "imports; a folder must hold a script of its own name."
        ) from error


def _is_score(value: object, rows: int) -> bool:
    with suppress(TypeError, ValueError):
        return not isinstance(value, str) and np.array(value, float).shape in ((), (rows,))
    return False


def _usual_key(result: dict[str, Any], rows: int, name: str) -> str:
    """Of a mean and its rows' scores, the rows' are taken."""
    numeric = [key for key, value in result.items() if value is not None and _is_score(value, rows)]
    by_row = [key for key in numeric if not isinstance(result[key], Real)]
    own = name.removeprefix("evaluate_")
    usual = [key for key in (f"{own}_by_row", own, *_USUAL_KEYS) if key in numeric]
    if chosen := usual + [keys[0] for keys in (by_row, numeric) if len(keys) == 1]:
        return chosen[0]
    raise UserError(
        f"It is not clear which result of {name} is its score: {', '.join(result)}. Name it, as "
        "in --metric evaluate=MODULE,key:NAME."
    )
