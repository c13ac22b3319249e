"""Retrain and report errors: every architecture with several seeds, for an audit of all runs."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from stylegauge.core.errors import UserError, check_choice
from stylegauge.studies.audit.floors import floor_outputs
from stylegauge.studies.audit.judges import Judge, internal_classifier
from stylegauge.studies.audit.scoring import Runs
from stylegauge.studies.audit.study import Audit, AuditSettings
from stylegauge.studies.audit.task import Task
from stylegauge.studies.study import Plan, Study
from stylegauge.trainers import processes, saving
from stylegauge.trainers.settings import (
    ARCHITECTURES,
    TRANSFER_MODELS,
    TransferSettings,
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
        settings: TransferSettings,
        plan: Plan,
        out: Path,
    ) -> None:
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
        from stylegauge.trainers.rewriting.training import TransferTrainer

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

    def prepare_audit(
        self,
        others: dict[str, Runs],
        judge: Judge | None,
        settings: AuditSettings,
        extras: dict[str, Any],
    ) -> Callable[[], tuple[dict[str, Any], pa.Table]]:
        """Check the audit's options, and return the function that runs it on the finished runs."""
        if taken := set(others) & set(self.architectures):
            raise UserError(f"{min(taken)} is an architecture's name. Give --compare NAME=PATH.")
        if settings.baseline is not None:
            names = [*self.architectures, *others, *floor_outputs(self.task)]
            check_choice("--baseline", settings.baseline, names)
        audit = Audit(self.task, judge, settings, extras)

        def conclude() -> tuple[dict[str, Any], pa.Table]:
            outputs: dict[str, Runs] = {
                name: [self.finished(Run(name, seed))["outputs"] for seed in self.seeds]
                for name in self.architectures
            }
            attacker = internal_classifier(self.task) if judge else None
            results, rows = audit.run(
                outputs | others, {}, attacker, outputs.keys() & ARCHITECTURES
            )
            training = {
                "seeds": self.seeds,
                "hash": self._train_split.content_hash(),
                **self.settings,
            }
            return results | {"kind": "retrain", "training": training}, rows()

        return conclude
