"""The content overlap study: a model per k, α and seed, each tested on every α."""

import math
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from stylegauge.builders.samplers.ordering import weak_shortcut_warning
from stylegauge.core.errors import UserError
from stylegauge.core.geometry import geometry
from stylegauge.core.grid import Cell, alpha_text
from stylegauge.core.progress import log
from stylegauge.studies.overlap.data import OverlapData
from stylegauge.studies.overlap.probe import Probe
from stylegauge.studies.plan import Plan
from stylegauge.studies.runs import RunStore
from stylegauge.studies.study import Study
from stylegauge.trainers import processes, saving
from stylegauge.trainers.classifiers.protocol import Learner, NeuralClassifier, Training


class Run(NamedTuple):
    """One training."""

    cell: Cell
    seed: int

    @property
    def name(self) -> str:
        return f"{self.cell.name}_seed{self.seed}"


class OverlapStudy(Study[Run]):
    """Trains the runs, and keeps their predictions and what the probe measured."""

    def __init__(
        self, data: OverlapData, learner: Learner, probe_every: int | None, plan: Plan, out: Path
    ) -> None:
        """`probe_every` is None for no probe, and 0 for one before and after the training only."""
        self.data, self.learner, self._probe_every = data, learner, probe_every
        if plan.keep_models:
            learner.check_can_save()
        if warning := weak_shortcut_warning(data.shortcuts()):
            log.warning(warning)
        self.probe = None
        if probe_every is not None:
            if not learner.has_representation:
                raise UserError(
                    f"--probe reads a neural model's hidden layer, and {learner.name} has none. "
                    "Give a --model such as google/bert_uncased_L-2_H-128_A-2."
                )
            self.probe = Probe(data.dataset)
        self.settings = learner.conditions() | ({"probe_every": probe_every} if self.probe else {})
        hashes = [data.content_hash(), self.probe and self.probe.data_hash]
        conditions = {"model": learner.name, **self.settings, "data": hashes}
        super().__init__("overlap", plan, out)
        self.store = RunStore(out, conditions, plan.overwrite)

    def store_of(self, run: Run) -> RunStore:
        return self.store

    def run_for(self, cell: Cell, seed: int) -> Run:
        """A model that no seed can change is trained once."""
        return Run(cell, seed if self.learner.uses_seed else 0)

    def runs(self) -> list[Run]:
        cells = [cell for cells in self.data.cells.values() for cell in cells]
        return list(dict.fromkeys(self.run_for(c, seed) for seed in self.seeds for c in cells))

    def _prepare(self, pending: list[Run]) -> None:
        once = "" if self.learner.uses_seed else ", once each: it is the same for every seed"
        log.info(f"Training {self.learner.name} for {len(pending)} runs{once}")
        self.learner.expect(self.data.texts({run.cell.k for run in pending}))

    def _train_one(self, run: Run) -> dict[str, object]:
        train, validation = (self.data.split(run.cell, name) for name in ("train", "validation"))

        def watch(classifier: NeuralClassifier, epoch: int) -> None:
            if self.probe and epoch % (self._probe_every or math.inf) == 0:
                self._probe_at(run, classifier, epoch)

        places = (self.store.checkpoint(run.name), self.out / "logs")
        training = Training(run.name, train, validation, run.seed, *places, watch)
        classifier = self.learner.fit(training)
        tests = {
            alpha_text(c.alpha): self.data.split(c, "test") for c in self.data.cells[run.cell.k]
        }
        predictions = {
            alpha: np.asarray(classifier.predict(test.texts)) for alpha, test in tests.items()
        }
        record: dict[str, object] = {
            "predictions": {alpha: labels.tolist() for alpha, labels in predictions.items()}
        }
        if self.probe:
            classifier = cast(NeuralClassifier, classifier)
            last = classifier.epoch
            measured = [*range(0, last, self._probe_every or last), last]
            record["probe"] = [self._probe_at(run, classifier, epoch) for epoch in measured]
            record["geometry"] = geometry(classifier.embed(self.data.split(run.cell, "test").texts))
        if self.plan.keep_models and processes.is_main():
            row = {
                alpha: saving.accuracy(predictions[alpha], test) for alpha, test in tests.items()
            }
            described = saving.describe_training(
                self.learner, self.data.dataset, run.cell.name, training
            )
            with saving.model_folder(self.model_path(run)) as folder:
                scores = {"test": row[alpha_text(run.cell.alpha)]}
                saving.save_classifier(
                    classifier, folder, described | {"study": self.store.key}, scores, row
                )
        return record

    def _probe_at(self, run: Run, classifier: NeuralClassifier, epoch: int) -> dict[str, float]:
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
