"""The content overlap study: a model per k, α and seed, each tested on every α."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from stylegauge.core.cross_overlap import analyse
from stylegauge.core.errors import whole_number
from stylegauge.core.grid import Cell, alpha_text
from stylegauge.core.intervals import RESAMPLES
from stylegauge.core.progress import Countdown, log
from stylegauge.core.version import versions
from stylegauge.studies.overlap_data import OverlapData
from stylegauge.studies.published import compare_with_paper
from stylegauge.studies.runs import RunStore
from stylegauge.trainers.learners import Learner

RESULTS_FORMAT = 1


class Run(NamedTuple):
    cell: Cell
    seed: int

    @property
    def name(self) -> str:
        return f"{self.cell.name}_seed{self.seed}"


class OverlapStudy:
    def __init__(
        self, data: OverlapData, learner: Learner, seeds: int, out: Path, overwrite: bool
    ) -> None:
        self.data = data
        self.learner = learner
        self.seeds = list(range(whole_number("--seeds", seeds, least=1)))
        conditions = {"model": learner.name, **learner.settings, "data": data.content_hash()}
        self.store = RunStore(out, conditions, overwrite)

    def _run_for(self, cell: Cell, seed: int) -> Run:
        """A model that no seed can change is trained once."""
        return Run(cell, seed if self.learner.uses_seed else 0)

    def runs(self) -> list[Run]:
        cells = [cell for cells in self.data.cells.values() for cell in cells]
        return list(dict.fromkeys(self._run_for(c, seed) for seed in self.seeds for c in cells))

    def train(self) -> None:
        runs = self.runs()
        pending = [run for run in runs if self.store.load(run.name) is None]
        if len(pending) < len(runs):
            log.info(f"Reusing {len(runs) - len(pending)} of {len(runs)} runs")
        if others := self.store.names() - {run.name for run in runs}:
            log.warning(
                f"{len(others)} finished runs of another k or seed are kept, but left out of these "
                "results. Name every --k and enough --seeds to have them all."
            )
        if not pending:
            return
        once = "" if self.learner.uses_seed else ", once each: it is the same for every seed"
        log.info(f"Training {self.learner.name} for {len(pending)} runs{once}")
        self.store.begin()
        self.learner.expect(self.data.texts({run.cell.k for run in pending}))
        countdown = Countdown(len(pending))
        for run in pending:
            self.store.save(run.name, self._train_one(run))
            countdown.step(run.name)

    def _train_one(self, run: Run) -> dict[str, Any]:
        train, validation = (self.data.split(run.cell, name) for name in ("train", "validation"))
        classifier = self.learner.fit(train, validation, run.seed)
        predictions = {
            alpha_text(cell.alpha): classifier.predict(self.data.split(cell, "test").texts).tolist()
            for cell in self.data.cells[run.cell.k]
        }
        return {"predictions": predictions}

    def results(self) -> tuple[dict[str, Any], pa.Table]:
        dataset = self.data.dataset.describe() | {"hash": self.store.conditions["data"]}
        per_k = {}
        rows: list[pa.Table] = []
        for k, cells in self.data.cells.items():
            records = [[self._record(cell, seed) for cell in cells] for seed in self.seeds]
            predictions = [  # per test α: [seed, train α, row]
                np.array(
                    [[r["predictions"][alpha_text(cell.alpha)] for r in row] for row in records]
                )
                for cell in cells
            ]
            tests = [self.data.split(cell, "test") for cell in cells]
            result = analyse(
                [found == test.labels for found, test in zip(predictions, tests, strict=True)],
                [self.data.chunk_ids(cell, "test") for cell in cells],
                [float(cell.alpha) for cell in cells],
                k,
            )
            per_k[str(k)] = {
                "styles": tests[0].styles,
                **result,
                "published": compare_with_paper(dataset, cells, np.array(result["accuracy"])),
            }
            rows += map(self._rows, cells, predictions)
        results = {
            "kind": "overlap",
            "format": RESULTS_FORMAT,
            "versions": versions(),
            "model": self.learner.name,
            "settings": self.learner.settings,
            "seeds": self.seeds,
            "resamples": RESAMPLES,
            "dataset": dataset,
            "k": per_k,
        }
        return results, pa.concat_tables(rows)

    def _record(self, cell: Cell, seed: int) -> dict[str, Any]:
        record = self.store.load(self._run_for(cell, seed).name)
        assert record is not None
        return record

    def _rows(self, tested: Cell, predictions: np.ndarray) -> pa.Table:
        """A row per test text and model. A text's rows are neighbours, so they compress well."""
        test = self.data.split(tested, "test")
        by_row = predictions.transpose(2, 0, 1)
        row, seed, trained = (index.ravel() for index in np.indices(by_row.shape))
        alphas = np.array([float(cell.alpha) for cell in self.data.cells[tested.k]])
        labels, styles = np.array(test.labels)[row], pa.array(test.styles)
        return pa.table(
            {
                "k": np.full(len(row), tested.k),
                "seed": seed,
                "train_alpha": alphas[trained],
                "eval_alpha": np.full(len(row), float(tested.alpha)),
                "chunk_id": pa.array(self.data.chunk_ids(tested, "test")).take(row),
                "text": pa.array(test.texts).take(row),
                "label": styles.take(labels),
                "prediction": styles.take(by_row.ravel()),
                "correct": by_row.ravel() == labels,
            }
        )
