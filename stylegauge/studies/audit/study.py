"""The audit: scores with intervals, comparisons, warnings and per-sentence rows."""

from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from stylegauge.core.comparison import pareto_front
from stylegauge.core.errors import check_choice, whole_number
from stylegauge.core.intervals import RESAMPLES, Measurement
from stylegauge.core.progress import Countdown
from stylegauge.core.scores import RowScores
from stylegauge.core.version import versions
from stylegauge.files.storage import fingerprint
from stylegauge.judges.choice import Judge
from stylegauge.studies.audit import verdicts
from stylegauge.studies.audit.attack import attack_curves
from stylegauge.studies.audit.checks import run_warnings, setup_warnings
from stylegauge.studies.audit.estimates import Scores, estimates, mean_of_parts, measure_systems
from stylegauge.studies.audit.floors import floor_outputs
from stylegauge.studies.audit.judge_quality import judge_quality
from stylegauge.studies.audit.pairs import Comparison, Field
from stylegauge.studies.audit.scoring import SYMPTOMS, Runs, Scored, Scorer
from stylegauge.studies.audit.task import Task

RESULTS_FORMAT = 1


@dataclass
class AuditSettings:
    baseline: str | None = None
    tokenize: str = "auto"
    lowercase: bool = False
    sentence_bleu: bool = False
    attack_batch: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        self.seed = whole_number("--seed", self.seed, least=0)
        if self.attack_batch is not None:
            self.attack_batch = whole_number("--attack-batch", self.attack_batch, least=2)


@dataclass
class _System:
    runs: Runs
    floor: str | None
    scored: Scored


class Audit:
    def __init__(
        self, task: Task, judge: Judge | None, settings: AuditSettings, extras: dict[str, Any]
    ) -> None:
        self.task, self.judge, self.settings = task, judge, settings
        self.scorer = Scorer(
            task, judge, settings.tokenize, settings.lowercase, settings.sentence_bleu, extras
        )
        self._items = int(task.groups.max()) + 1
        self._others = [references[1:] for references in task.references]

    def run(
        self,
        outputs: dict[str, Runs],
        own_scores: dict[str, dict[str, np.ndarray]],
        internal: Judge | None,
        sharing_starts: Collection[str] = (),
    ) -> tuple[dict[str, Any], Callable[[], Any]]:
        """`own_scores` is the user's {metric: {system: [run, row]}}. `internal` runs the attack.

        Returns the results, and a function for the Arrow table of rows, which is slow to import.
        """
        systems = self._score(outputs, own_scores)
        real = {name: systems[name].scored.scores for name in outputs}
        axes = verdicts.choose_axes(real, self.task.has_references)
        scores = {name: verdicts.for_axes(s.scored.scores, axes) for name, s in systems.items()}
        beside_human = self._beside_human(systems, axes)
        floors = {name: system.floor for name, system in systems.items() if system.floor}

        def field_on(rows: np.ndarray | None) -> Field:
            measured, on_equal_terms = (
                measure_systems(each, self.task, self.settings.seed, rows)
                for each in (scores, beside_human)
            )
            for name in sharing_starts:
                measured[name] = {
                    m: replace(each, shares_starts=True) for m, each in measured[name].items()
                }
            return Field(measured, on_equal_terms, floors, axes, self._items)

        field = field_on(None)
        measured = field.measured
        metrics = list(dict.fromkeys(metric for own in measured.values() for metric in own))
        summaries = {name: self._summary(systems[name], measured[name]) for name in systems}
        self._add_parts(summaries, scores)
        if internal is not None:
            countdown = Countdown(len(outputs))
            for name, runs in outputs.items():
                options = (self.settings.attack_batch, self.settings.seed)
                summaries[name]["attack"] = attack_curves(runs, self.scorer, internal, *options)
                countdown.step(f"attacked {name}")
        judge = (
            self.judge.description | judge_quality(self.judge, self.task) if self.judge else None
        )
        runaways = {name: system.scored.per_row["runaway"] for name, system in systems.items()}
        warnings = [
            *run_warnings(outputs, self.task, self.settings.lowercase),
            *verdicts.runaway_warnings(real, runaways, axes[-1]),
            *verdicts.misleading_metrics(field),
            *setup_warnings(self.task, judge, list(floors.values()), self.scorer.tokenizers),
        ]
        doubts = list(verdicts.find_doubts(warnings, outputs, runaways, self.task.sources))
        in_doubt = np.any([doubt.rows for doubt in doubts if doubt.rows is not None], axis=0)
        on_sound_rows = field_on(np.flatnonzero(~in_doubt)) if in_doubt.any() else field

        def concluded(family: Callable[[Field], list[Comparison]]) -> list[Comparison]:
            pairs = family(field)
            verdicts.withhold_doubtful(pairs, family(on_sound_rows), doubts)
            for pair in pairs:
                sides = (summaries[pair[side]] for side in ("first", "second"))
                pair["run_variance_known"] = all(side["run_variance_known"] for side in sides)
            return pairs

        deciding = [] if axes == ["input_bleu"] else axes
        models = {f"{name}_model": metric.name for name, metric in self.scorer.extras.items()}  # type: ignore[attr-defined]
        results = {
            "kind": "audit",
            "format": RESULTS_FORMAT,
            "versions": versions(),
            "settings": asdict(self.settings) | {"resamples": RESAMPLES} | models,
            "test": self.task.describe(),
            "by": self._describe_parts(),
            "judge": judge,
            "attacker": internal and internal.description,
            "signatures": self.scorer.signatures(),
            "metrics": metrics,
            "axes": axes,
            "systems": summaries,
            "pareto_front": pareto_front(
                {n: [measured[n][a].value for a in deciding] for n in outputs}
            ),
            "comparisons": concluded(Field.among_systems),
            "floor_comparisons": concluded(Field.with_floors),
            "warnings": warnings,
        }
        return results, lambda: self._all_rows(systems)

    def _score(
        self, outputs: dict[str, Runs], own_scores: dict[str, dict[str, np.ndarray]]
    ) -> dict[str, _System]:
        systems = {name: _System(runs, None, Scored()) for name, runs in outputs.items()}
        for floor, texts in floor_outputs(self.task).items():
            name = floor
            while name in systems:
                name += " (floor)"
            systems[name] = _System([texts], floor, Scored())
        if self.settings.baseline is not None:
            check_choice("--baseline", self.settings.baseline, systems)
        countdown = Countdown(len(systems))
        for name, system in systems.items():
            references = self._others if system.floor == "human" else self.task.references
            system.scored = self.scorer.all_metrics(system.runs, references)
            for metric, values in own_scores.items():
                if name in values:
                    system.scored.add(metric, RowScores.mean_of(values[name]))
            if self.scorer.extras:
                countdown.step(f"scored {name}")
        return systems

    def _summary(self, system: _System, measured: dict[str, Measurement]) -> dict[str, Any]:
        return {
            "floor": system.floor,
            "run_variance_known": bool(system.floor) or len(set(map(tuple, system.runs))) > 1,
            "runs": [
                {metric: float(found.runs[number]) for metric, found in measured.items()}
                | {"hash": fingerprint(list(run))}
                for number, run in enumerate(system.runs)
            ],
            **estimates(measured, self.task.groups),
            "symptoms": {
                key: float(system.scored.per_row[key].sum(axis=1).mean()) for key in SYMPTOMS
            },
        }

    def _add_parts(self, summaries: dict[str, Any], scores: Scores) -> None:
        """Per direction, and per value of --by."""
        task = self.task
        for key, parts in (("directions", task.directions()), ("by", task.parts)):
            measured = {
                part: measure_systems(scores, task, self.settings.seed, rows)
                for part, rows in parts.items()
            }
            for name, summary in summaries.items():
                own = {part: found[name] for part, found in measured.items()}
                summary[key] = {p: estimates(own[p], task.groups[parts[p]]) for p in parts}
                if key == "by" and parts:
                    mean = mean_of_parts(list(own.values()))
                    summary["mean_over_by"] = estimates(mean, task.groups)

    def _describe_parts(self) -> dict[str, Any] | None:
        parts = {
            name: {"rows": len(rows), "tokenize": self.scorer.tokenizer_of[name]}
            for name, rows in self.task.parts.items()
        }
        return {"column": self.task.by[0], "values": parts} if self.task.by else None

    def _beside_human(self, systems: dict[str, _System], axes: list[str]) -> Scores:
        """Everyone's scores on equal terms with the human: without the human's own rewrite."""
        if all(system.floor != "human" for system in systems.values()):
            return {}
        return {
            name: verdicts.for_axes(
                self.scorer.with_references(system.scored, system.runs, self._others).scores, axes
            )
            for name, system in systems.items()
        }

    def _all_rows(self, systems: dict[str, _System]) -> Any:
        import pyarrow as pa

        tables = [self._rows(name, system) for name, system in systems.items()]
        return pa.concat_tables(tables, promote_options="default")

    def _rows(self, name: str, system: _System) -> Any:
        import pyarrow as pa

        count, rows = len(system.runs), len(self.task.sources)
        per_row = {
            key: pa.array(v.ravel(), from_pandas=True) for key, v in system.scored.per_row.items()
        }
        return pa.table(
            {
                "system": [name] * (count * rows),
                "run": np.repeat(np.arange(count), rows),
                "row": np.tile(np.arange(rows), count),
                "source": self.task.sources * count,
                "output": [text for run in system.runs for text in run],
                "target_style": (self.task.targets or []) * count
                or pa.nulls(count * rows, pa.string()),
                **per_row,
            }
        )
