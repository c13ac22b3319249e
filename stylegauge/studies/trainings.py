"""What every study of many trainings does: shard, resume, and count down."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar, cast

import pyarrow as pa

from stylegauge.arguments import expanded
from stylegauge.files.folder import WORK, OutputFolder, read_manifest
from stylegauge.files.storage import writing_to
from stylegauge.progress import Countdown, log
from stylegauge.studies.documents import Results
from stylegauge.studies.folder import results_folder, write_results
from stylegauge.studies.plan import Plan, Progress
from stylegauge.studies.returned import StudyResults
from stylegauge.studies.runs import RunStore, shard_of
from stylegauge.trainers import processes


class Named(Protocol):
    """A run, whose name is that of its files."""

    @property
    def name(self) -> str: ...


Run = TypeVar("Run", bound=Named)
_Results = TypeVar("_Results", bound=Results)


class Study(Generic[Run]):
    """Many trainings into one folder. A subclass lists the runs, and stores and trains each."""

    def __init__(self, kind: str, plan: Plan) -> None:
        self.kind, self.plan, self.out = kind, plan, expanded(plan.out)
        self.seeds = list(range(plan.seeds))
        OutputFolder(self.out, kind).check_claims([])
        if not plan.dry_run:
            processes.join()

    def runs(self) -> list[Run]:
        raise NotImplementedError

    def store_of(self, run: Run) -> RunStore:
        raise NotImplementedError

    def _stores(self) -> list[RunStore]:
        return list({store.key: store for store in map(self.store_of, self.runs())}.values())

    def _train_one(self, run: Run) -> dict[str, object]:
        """What to keep of the run."""
        raise NotImplementedError

    def _prepare(self, pending: list[Run]) -> None:
        """Work that the pending runs share."""

    def carry_out(
        self,
        conclude: Callable[[], tuple[_Results, pa.Table]],
        complete: Callable[[_Results], _Results],
    ) -> StudyResults | Progress:
        """Train what is left, and write the results and rows that `conclude` gives.

        A shard or a dry run returns its progress instead.
        """
        if self.plan.dry_run:
            return self._progress(shard_of(self.runs(), self.plan.shard))
        if self.plan.shard is not None:
            with writing_to(self.out):
                self._train()
            return self._progress(self.runs())
        results, rows = None, None
        claim = results_folder(self.out, self.kind) if processes.is_main() else nullcontext()
        with claim as folder:
            self._train()
            if folder is not None:
                results, rows = conclude()
                write_results(folder, complete(results), rows, self._record())
                for store in self._stores():
                    store.forget_other_conditions()
                self._warn_of_older_models()
        return StudyResults(processes.from_main(cast(_Results, results)), rows, self.plan.verbose)

    def model_path(self, run: Run) -> Path:
        return self.out / "models" / run.name

    def _record(self) -> dict[str, Any]:
        """For the folder's manifest: which of the models in it are of these results."""
        kept = [run.name for run in self.runs() if self._has_model(run)]
        return {"study": " ".join(store.key for store in self._stores()), "models": kept}

    def finished(self, run: Run) -> dict[str, Any]:
        record = self.store_of(run).load(run.name)
        assert record is not None
        return record

    def _has_model(self, run: Run) -> bool:
        return (read_manifest(self.model_path(run)) or {}).get("study") == self.store_of(run).key

    def _is_done(self, run: Run) -> bool:
        if self.plan.keep_models and not self._has_model(run):
            return False
        return self.store_of(run).load(run.name) is not None

    def _warn_of_older_models(self) -> None:
        folders = (path for path in (self.out / "models").glob("*") if path.is_dir())
        keys = {path.name for path in (self.out / WORK / "runs").glob("*")}
        if older := [f for f in folders if (read_manifest(f) or {}).get("study") not in keys]:
            log.warning(
                f"{len(older)} models, such as {min(older)}, are not of these results. Move "
                "or delete them."
            )

    def _kept_runs(self) -> set[str]:
        """The names of all finished runs in the folder that this study will not replace."""
        replaced = {folder for store in self._stores() for folder in store.others()}
        files = (self.out / WORK / "runs").glob("*/*.run.json")
        return {f.name.removesuffix(".run.json") for f in files if f.parent not in replaced}

    def _progress(self, runs: list[Run]) -> Progress:
        to_do = [run.name for run in runs if not self._is_done(run)]
        return {"kind": "progress", "runs": len(runs), "to_do": to_do}

    def _train(self) -> None:
        share = shard_of(self.runs(), self.plan.shard)
        pending = processes.from_main([run for run in share if not self._is_done(run)])
        if len(pending) < len(share):
            log.info(f"Reusing {len(share) - len(pending)} of {len(share)} runs")
        if others := self._kept_runs() - {run.name for run in self.runs()}:
            log.warning(
                f"{len(others)} finished runs, such as {min(others)}, are kept but left out of "
                "these results. Ask for them all in one command to have them together."
            )
        if not pending:
            return
        for store in self._stores():
            store.begin()
        self._prepare(pending)
        countdown = Countdown(len(pending))
        for run in pending:
            store = self.store_of(run)
            with store.claim(run.name):
                if not processes.from_main(self._is_done(run)):  # a shard may have done it since
                    store.forget(run.name)
                    store.save(run.name, self._train_one(run))
            countdown.step(run.name)
