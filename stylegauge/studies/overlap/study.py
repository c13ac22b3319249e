"""The content overlap study: a model per k, α and seed, each tested on every α."""

import math
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from stylegauge.arguments import listed
from stylegauge.builders.grid import Cell, alpha_text
from stylegauge.builders.loading import Dataset, Split
from stylegauge.builders.samplers.ordering import weak_shortcut_warning
from stylegauge.errors import UserError
from stylegauge.progress import log
from stylegauge.stats.cross_overlap import Analysis, analyse
from stylegauge.stats.geometry import geometry
from stylegauge.studies.overlap.command import OverlapOptions
from stylegauge.studies.overlap.data import Folds, OverlapData
from stylegauge.studies.runs import RunStore
from stylegauge.studies.trainings import Study
from stylegauge.trainers import processes, saving
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import NeuralClassifier, Training
from stylegauge.trainers.settings import PROBE_EVERY

_DEFAULT_FOLDS = 5
# With more test chunks than this, what leaves a verdict open is not the size of the test split.
_MOST_CHUNKS_TO_FOLD = 1000
# With topics, a test split this small may give a verdict, but it cannot tell remedies apart.
_FEW_TEST_ROWS = 150


class OverlapRun(NamedTuple):
    """One training: on the config's train split, or on all but one of several `folds`."""

    cell: Cell
    seed: int
    fold: int = 0
    folds: int | None = None

    @property
    def name(self) -> str:
        fold = f"_fold{self.fold + 1}of{self.folds}" if self.folds else ""
        return f"{self.cell.name}_seed{self.seed}{fold}"


class OverlapStudy(Study[OverlapRun]):
    """Trains the runs, and keeps their predictions and what the probe measured."""

    def __init__(self, plan: OverlapOptions) -> None:
        data = OverlapData(Dataset(plan.dataset), listed(plan.k))
        learner = choose_learner(plan.model, plan.preset, plan.settings, plan.trust_remote_code)
        probe_every = plan.probe_every  # None for no probe, and 0 for before and after only
        if probe_every is None and plan.probe:
            probe_every = PROBE_EVERY[plan.preset]
        self.data, self.learner, self._probe_every = data, learner, probe_every
        self._fold_count = plan.folds
        if self._fold_count == 1:
            raise UserError("--folds must be 2 or more, or 0 for no cross-validation.")
        self.folds: dict[int, Folds] = {}  # for each k that is cross-validated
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
            from stylegauge.studies.overlap.probe import Probe  # it loads torch

            self.probe = Probe(data.dataset)
        self.settings = learner.conditions() | ({"probe_every": probe_every} if self.probe else {})
        hashes = [data.content_hash(), self.probe and self.probe.data_hash]
        if learner.needs_topics and (of_topics := data.topics_hash()):
            hashes.append(of_topics)
        conditions = {"model": learner.name, **self.settings, "data": hashes}
        super().__init__("overlap", plan)
        self.store = RunStore(self.out, conditions, plan.overwrite)
        self._choose_folds()

    def store_of(self, run: OverlapRun) -> RunStore:
        return self.store

    def run_for(self, cell: Cell, seed: int) -> OverlapRun:
        """A model that no seed can change is trained once."""
        return OverlapRun(cell, seed if self.learner.uses_seed else 0)

    def runs(self) -> list[OverlapRun]:
        cells = [cell for cells in self.data.cells.values() for cell in cells]
        runs = [self.run_for(cell, seed) for seed in self.seeds for cell in cells]
        runs += [each for run in runs for each in self._fold_runs(run)]
        return list(dict.fromkeys(runs))

    def _fold_runs(self, run: OverlapRun) -> list[OverlapRun]:
        count = folds.count if (folds := self.folds.get(run.cell.k)) else 0
        return [run._replace(fold=fold, folds=count) for fold in range(count)]

    def tested(self, cell: Cell) -> Split:
        """The rows that the results are of: the held-out ones, or all if cross-validated."""
        if folds := self.folds.get(cell.k):
            return folds.pooled[cell]
        return self.data.split(cell, "test").take(self.data.held_out(cell))

    def predictions(self, tested: Cell) -> np.ndarray:
        """The labels that the finished runs gave those rows, as [seed, train α, row]."""
        alpha, folds = alpha_text(tested.alpha), self.folds.get(tested.k)

        def labels(run: OverlapRun) -> np.ndarray:
            parts = [self.finished(r)["predictions"][alpha] for r in self._fold_runs(run) or [run]]
            if folds:
                return folds.gathered(tested, parts)
            return np.array(parts[0])[self.data.held_out(tested)]

        cells = self.data.cells[tested.k]
        return np.array([[labels(self.run_for(c, seed)) for c in cells] for seed in self.seeds])

    def analysis(self, k: int) -> Analysis:
        """The measures and the verdict of one k, once its runs are finished."""
        cells, folds, topics = self.data.cells[k], self.folds.get(k), self.data.topics(k)
        return analyse(
            [self.predictions(cell) == self.tested(cell).labels for cell in cells],
            [list(map(str, self.tested(cell).columns["chunk_id"])) for cell in cells],
            [float(cell.alpha) for cell in cells],
            k,
            folds.count if folds else None,
            (topics["lowest_alpha"], topics["highest_alpha"]) if topics else None,
        )

    def _choose_folds(self) -> None:
        """Cross-validate each k whose runs on the train split are finished and left it open."""
        small = [k for k in self.data.cells if processes.is_main() and self._is_left_open(k)]
        for k in small if self.plan.dry_run else processes.from_main(small):
            folds = self.data.folds(k, self._fold_count or _DEFAULT_FOLDS)
            if folds.are_usable():
                self.folds[k] = folds

    def _is_left_open(self, k: int) -> bool:
        if k in self.folds or self._fold_count == 0:
            return False
        for run in {self.run_for(cell, seed) for seed in self.seeds for cell in self.data.cells[k]}:
            record = self.store.load(run.name)
            # A study of release 0.1.0 keeps its results, unless --folds asks for more.
            if record is None or not (self._fold_count or record["may_be_folded"]):
                return False
        if self.data.topics(k) and len(self.tested(self.data.cells[k][0]).texts) < _FEW_TEST_ROWS:
            return True
        analysis = self.analysis(k)
        is_open = analysis["verdict"] in ("too_small", "drop_only")
        return is_open and analysis["test_chunks"] <= _MOST_CHUNKS_TO_FOLD

    def _train(self) -> None:
        super()._train()
        before = set(self.folds)
        self._choose_folds()
        if (added := sorted(self.folds.keys() - before)) and self.plan.shard is None:
            log.info(
                f"The test split is too small at k = {', '.join(map(str, added))}, "
                "so the study cross-validates. --folds 0 turns that off."
            )
            super()._train()

    def _is_done(self, run: OverlapRun) -> bool:
        """No model of a fold is kept."""
        return self.store.load(run.name) is not None if run.folds else super()._is_done(run)

    def _prepare(self, pending: list[OverlapRun]) -> None:
        once = "" if self.learner.uses_seed else ", once each: it is the same for every seed"
        log.info(f"Training {self.learner.name} for {len(pending)} runs{once}")
        self.learner.expect(self.data.texts({run.cell.k for run in pending}))

    def _train_one(self, run: OverlapRun) -> dict[str, object]:
        return self._train_fold(run) if run.folds else self._train_on_split(run)

    def _train_fold(self, run: OverlapRun) -> dict[str, object]:
        folds, places = self.folds[run.cell.k], (self.store.checkpoint(run.name), self.out / "logs")
        train = folds.train(run.cell, run.fold)
        classifier = self.learner.fit(Training(run.name, train, None, run.seed, *places))
        said = {cell: classifier.predict(folds.test(cell, run.fold).texts) for cell in folds.pooled}
        return {"predictions": _by_alpha(said)}

    def _train_on_split(self, run: OverlapRun) -> dict[str, object]:
        train, validation = (self.data.split(run.cell, name) for name in ("train", "validation"))

        def watch(classifier: NeuralClassifier, epoch: int) -> None:
            if self.probe and epoch % (self._probe_every or math.inf) == 0:
                self._probe_at(run, classifier, epoch)

        places = (self.store.checkpoint(run.name), self.out / "logs")
        training = Training(run.name, train, validation, run.seed, *places, watch)
        classifier = self.learner.fit(training)
        cells = self.data.cells[run.cell.k]
        said = {c: np.asarray(classifier.predict(self.data.split(c, "test").texts)) for c in cells}
        record: dict[str, object] = {"predictions": _by_alpha(said), "may_be_folded": True}
        if self.probe:
            classifier = cast(NeuralClassifier, classifier)
            last = classifier.epoch
            measured = [*range(0, last, self._probe_every or last), last]
            record["probe"] = [self._probe_at(run, classifier, epoch) for epoch in measured]
            record["geometry"] = geometry(classifier.embed(self.data.split(run.cell, "test").texts))
        if self.plan.keep_models and processes.is_main():
            row = {}
            for cell in cells:
                test, rows = self.data.split(cell, "test"), self.data.held_out(cell)
                row[alpha_text(cell.alpha)] = saving.accuracy(said[cell][rows], test.take(rows))
            described = saving.describe_training(
                self.learner, self.data.dataset, run.cell.name, training
            )
            with saving.model_folder(self.model_path(run)) as folder:
                scores = {"test": row[alpha_text(run.cell.alpha)]}
                saving.save_classifier(
                    classifier, folder, described | {"study": self.store.key}, scores, row
                )
        return record

    def _probe_at(
        self, run: OverlapRun, classifier: NeuralClassifier, epoch: int
    ) -> dict[str, float]:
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


def _by_alpha(labels: Mapping[Cell, ArrayLike]) -> dict[str, list[int]]:
    """Predictions, as a run's record holds them."""
    return {alpha_text(cell.alpha): np.asarray(said).tolist() for cell, said in labels.items()}
