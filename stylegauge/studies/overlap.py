"""The content overlap study: a model per k, α and seed, each tested on every α."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from stylegauge.core.errors import UserError, whole_number
from stylegauge.core.geometry import geometry
from stylegauge.core.grid import Cell, alpha_text
from stylegauge.core.progress import Countdown, log
from stylegauge.files.folder import OutputFolder, read_manifest
from stylegauge.studies.overlap_data import OverlapData
from stylegauge.studies.probe import Probe
from stylegauge.studies.runs import RunStore, shard_of
from stylegauge.trainers import processes, saving
from stylegauge.trainers.learners import Learner, Training


class Run(NamedTuple):
    cell: Cell
    seed: int

    @property
    def name(self) -> str:
        return f"{self.cell.name}_seed{self.seed}"


@dataclass(frozen=True)
class Plan:
    seeds: int
    probe_every: int | None  # None: no probe; 0: before and after the training only
    keep_models: bool
    shard: str | None
    overwrite: bool


class OverlapStudy:
    def __init__(self, data: OverlapData, learner: Learner, plan: Plan, out: Path) -> None:
        self.data, self.learner, self.plan, self.out = data, learner, plan, out
        self.seeds = list(range(whole_number("--seeds", plan.seeds, least=1)))
        if plan.keep_models:
            learner.check_can_save()
        self.probe = None
        if plan.probe_every is not None:
            if not learner.has_representation:
                raise UserError(
                    f"--probe reads a neural model's hidden layer, and {learner.name} has none. "
                    "Give a --model such as google/bert_uncased_L-2_H-128_A-2."
                )
            self.probe = Probe(data.dataset)
        OutputFolder(out, "overlap").check_claims([])
        self.settings = learner.settings | ({"probe_every": plan.probe_every} if self.probe else {})
        conditions = {"model": learner.name, **self.settings, "data": data.content_hash()}
        self.store = RunStore(out, conditions, plan.overwrite)

    def _run_for(self, cell: Cell, seed: int) -> Run:
        """A model that no seed can change is trained once."""
        return Run(cell, seed if self.learner.uses_seed else 0)

    def runs(self) -> list[Run]:
        cells = [cell for cells in self.data.cells.values() for cell in cells]
        return list(dict.fromkeys(self._run_for(c, seed) for seed in self.seeds for c in cells))

    def pending(self) -> list[Run]:
        return [run for run in shard_of(self.runs(), self.plan.shard) if not self._is_done(run)]

    def progress(self, whole_study: bool) -> dict[str, Any]:
        runs = shard_of(self.runs(), None if whole_study else self.plan.shard)
        to_do = [run.name for run in runs if not self._is_done(run)]
        return {"kind": "progress", "runs": len(runs), "to_do": to_do}

    def _is_done(self, run: Run) -> bool:
        if self.plan.keep_models:
            manifest = read_manifest(self.out / "models" / run.name) or {}
            if manifest.get("study") != self.store.key:
                return False
        return self.store.load(run.name) is not None

    def record(self, cell: Cell, seed: int) -> dict[str, Any]:
        record = self.store.load(self._run_for(cell, seed).name)
        assert record is not None
        return record

    def train(self) -> None:
        pending = processes.from_main(self.pending())
        self._announce(pending)
        if not pending:
            return
        self.store.begin()
        self.learner.expect(self.data.texts({run.cell.k for run in pending}))
        countdown = Countdown(len(pending))
        for run in pending:
            with self.store.claim(run.name):
                if not processes.from_main(self._is_done(run)):  # a shard may have done it since
                    self.store.save(run.name, self._train_one(run))
            countdown.step(run.name)

    def _announce(self, pending: list[Run]) -> None:
        own = len(shard_of(self.runs(), self.plan.shard))
        if len(pending) < own:
            log.info(f"Reusing {own - len(pending)} of {own} runs")
        if others := self.store.names() - {run.name for run in self.runs()}:
            log.warning(
                f"{len(others)} finished runs of another k or seed are kept, but left out of these "
                "results. Name every --k and enough --seeds to have them all."
            )
        if pending:
            once = "" if self.learner.uses_seed else ", once each: it is the same for every seed"
            log.info(f"Training {self.learner.name} for {len(pending)} runs{once}")

    def _train_one(self, run: Run) -> dict[str, Any]:
        train, validation = (self.data.split(run.cell, name) for name in ("train", "validation"))

        def watch(classifier: Any, epoch: int) -> None:
            if self.probe and epoch % (self.plan.probe_every or math.inf) == 0:
                self._probe_at(run, classifier, epoch)

        places = (self.store.checkpoint(run.name), self.out / "logs")
        training = Training(run.name, train, validation, run.seed, *places, watch)
        classifier: Any = self.learner.fit(training)
        tests = {
            alpha_text(c.alpha): self.data.split(c, "test") for c in self.data.cells[run.cell.k]
        }
        predictions = {alpha: classifier.predict(test.texts) for alpha, test in tests.items()}
        record: dict[str, Any] = {
            "predictions": {a: found.tolist() for a, found in predictions.items()}
        }
        if self.probe:
            last = classifier.epoch
            measured = [*range(0, last, self.plan.probe_every or last), last]
            record["probe"] = [self._probe_at(run, classifier, epoch) for epoch in measured]
            record["geometry"] = geometry(classifier.embed(self.data.split(run.cell, "test").texts))
        if self.plan.keep_models and processes.is_main():
            row = {
                alpha: saving.accuracy(predictions[alpha], test) for alpha, test in tests.items()
            }
            described = saving.describe_training(
                self.learner, self.data.dataset, run.cell.name, training
            )
            with saving.model_folder(self.out / "models" / run.name) as folder:
                own = {"test": row[alpha_text(run.cell.alpha)]}
                saving.save_classifier(
                    classifier, folder, described | {"study": self.store.key}, own, row
                )
        return record

    def _probe_at(self, run: Run, classifier: Any, epoch: int) -> dict[str, Any]:
        """Before any training, the models of one seed and k are the same for every α."""
        assert self.probe is not None
        name = f"{run.name}_epoch{epoch}" if epoch else f"untrained_k{run.cell.k}_seed{run.seed}"
        styles = self.data.split(run.cell, "train").styles
        if epoch != classifier.epoch and self.store.load(name, "part") is None:
            raise UserError(
                f"The probe of {name} is lost. Delete {self.store.checkpoint(run.name)}."
            )
        scores = self.store.remembered(
            name, partial(self.probe.measure, classifier, styles, run.seed)
        )
        return {"epoch": epoch, **scores}
