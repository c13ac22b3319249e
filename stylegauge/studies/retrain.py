"""Retrain and report errors: every architecture with several seeds, for an audit of all runs."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from stylegauge.core.errors import UserError, check_choice
from stylegauge.metrics.protocol import Runs
from stylegauge.studies.audit.task import Task
from stylegauge.studies.study import Plan, Study
from stylegauge.trainers import processes, saving
from stylegauge.trainers.settings import (
    ARCHITECTURES,
    TRANSFER_MODELS,
    TransferSettings,
    launcher_settings,
    resolve,
    result_settings,
)


class Run(NamedTuple):
    architecture: str
    seed: int

    @property
    def name(self) -> str:
        return f"{self.architecture}_seed{self.seed}"


class RetrainStudy(Study[Run]):
    def __init__(
        self,
        task: Task,
        architectures: Iterable[str],
        preset: str,
        overrides: Mapping[str, object],
        plan: Plan,
        out: Path,
    ) -> None:
        settings = resolve(TransferSettings, preset, overrides, launcher_settings())
        self.architectures = list(dict.fromkeys(architectures)) or list(ARCHITECTURES)
        for name in self.architectures:
            check_choice("--architecture", name, TRANSFER_MODELS)
        if task.train is None:
            raise UserError("Transfer needs a train split with rows of two styles.")
        task.train.check_two_styles()
        self.task, self._train_split, self._settings = task, task.train, settings
        self.settings = result_settings(settings)
        data = [task.train.content_hash(), task.describe()["hash"]]
        super().__init__("retrain", self.settings | {"split": task.split, "data": data}, plan, out)

    def runs(self) -> list[Run]:
        """In this order, shards seldom wait for one seed's reconstruction at once."""
        return [Run(name, seed) for name in self.architectures for seed in self.seeds]

    @cached_property
    def _trainer(self) -> Any:
        from stylegauge.trainers.systems.gru.training import TransferTrainer

        return TransferTrainer(self._train_split, self._settings)

    def _train_one(self, run: Run) -> dict[str, Any]:
        shared = f"reconstruction_seed{run.seed}"
        checkpoints = (self.store.checkpoint(shared), self.store.checkpoint(run.name))
        sharing = self.store.claim(shared, wait=True)
        rewriter = self._trainer.fit(*run, checkpoints, self.out / "logs", sharing)
        if self.plan.keep_models and processes.is_main():
            record = self._trainer.describe(*run, self.task.dataset, self.task.config)
            with saving.model_folder(self.model_path(run)) as folder:
                saving.save_rewriter(rewriter, folder, record | {"study": self.store.key})
        return {"outputs": rewriter.rewrite(self.task.sources, self.task.targets)}

    def outputs(self) -> dict[str, Runs]:
        """The test set's rewrites by every finished run, per system."""
        return {
            name: [self.finished(Run(name, seed))["outputs"] for seed in self.seeds]
            for name in self.architectures
        }

    def sharing_starts(self) -> set[str]:
        """The systems whose run n all went on from one checkpoint, and are paired by seed."""
        return set(self.architectures) & set(ARCHITECTURES)

    def describe(self) -> dict[str, object]:
        """The `training` of the results."""
        return {"seeds": self.seeds, "hash": self._train_split.content_hash(), **self.settings}
