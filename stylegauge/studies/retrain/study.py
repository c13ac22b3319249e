"""Retrain and report errors: every system with several seeds, for an audit of all runs."""

from collections.abc import Iterable
from typing import NamedTuple

from stylegauge.arguments import expanded, listed
from stylegauge.builders.loading import Split
from stylegauge.errors import UserError
from stylegauge.files.migrations.earlier_defaults import earlier_settings
from stylegauge.files.migrations.trainings import filed_together
from stylegauge.metrics.protocol import Runs
from stylegauge.progress import log
from stylegauge.studies.audit.prompted import PromptedRuns
from stylegauge.studies.audit.task import Task
from stylegauge.studies.retrain.command import RetrainRequest
from stylegauge.studies.runs import RunStore, shard_of, stored_conditions
from stylegauge.studies.trainings import Study
from stylegauge.trainers import processes, saving
from stylegauge.trainers.systems import PAPER_SYSTEMS, SYSTEMS
from stylegauge.trainers.systems.choice import choose_systems, code_hash, unused_settings
from stylegauge.trainers.systems.prompted import Prompted
from stylegauge.trainers.systems.protocol import System, SystemTraining


class Setup(NamedTuple):
    """A system, under one of its prompts if it has any."""

    architecture: str
    prompt: str


class TransferRun(NamedTuple):
    """One training of one system, or one prompt with one seed."""

    setup: Setup
    seed: int

    @property
    def name(self) -> str:
        return "_".join(filter(None, [*self.setup, f"seed{self.seed}"]))


class RetrainStudy(Study[TransferRun]):
    """Trains each system once per seed, and keeps its rewrites of the test set."""

    def __init__(self, task: Task, plan: RetrainRequest) -> None:
        out = expanded(plan.out)
        chosen = listed(plan.architecture) or PAPER_SYSTEMS
        unused = unused_settings(chosen, plan.settings)
        inherited = earlier_settings(plan.settings, unused, plan.preset, out, plan.overwrite)
        systems = choose_systems(chosen, plan.preset, plan.settings, inherited)
        if not any(system.is_prompted for system in systems):
            plan.check_a_metric_uses_the_server()
        else:
            plan.prompting.check_all_is_used()
        for system in systems if plan.keep_models else ():
            system.check_can_save()
        if task.train is None:
            raise UserError("Transfer needs a train split with rows of two styles.")
        task.train.check_two_styles()
        for system in systems:
            system.use_prompting(plan.prompting, plan.trust_remote_code)
            system.check_data(task.train, set(task.targets or ()))
        super().__init__("retrain", plan)
        self.task, self._train_split = task, task.train
        self._systems = {
            Setup(system.name, prompt): each
            for system in systems
            for prompt, each in system.per_prompt().items()
        }
        self._chosen = {system.name: system for system in systems}
        self.architectures = list(self._chosen)
        self._store_by_system = self._run_stores()
        self._cache: dict[object, object] = {}
        asks_server = plan.base_url is not None and not plan.dry_run
        share = shard_of(self.runs(), plan.shard) if asks_server else []
        self._to_ask_again = set(filter(self._must_be_asked_again, share))

    def _run_stores(self) -> dict[Setup, RunStore]:
        """A store per system and prompt, whose conditions name no other system."""
        task, train, overwrite = self.task, self._train_split, self.plan.overwrite
        data = {"split": task.split, "data": [train.content_hash(), task.describe()["hash"]]}
        families, conditions = {}, {}
        for setup, system in self._systems.items():
            families[setup] = ".".join(filter(None, [_family(type(system)), setup.prompt]))
            conditions[families[setup]] = _conditions(system, train) | data
        together = filed_together(conditions, list(stored_conditions(self.out).values()))
        stores = {
            family: RunStore(self.out, together[family], overwrite)
            if family in together
            else RunStore(self.out, own, overwrite, family)
            for family, own in conditions.items()
        }
        return {setup: stores[family] for setup, family in families.items()}

    def _must_be_asked_again(self, run: TransferRun) -> bool:
        """A server may have changed since a run. The cache answers all that is still valid."""
        system, record = self._systems[run.setup], self.store_of(run).load(run.name)
        if record is None or not isinstance(system, Prompted):
            return False
        if self.plan.overwrite:
            return True
        if system.is_of_another_model(record, self.task.sources[0], (self.task.targets or [""])[0]):
            raise UserError(
                f"{self.out} holds runs from another server, or from another model under the name "
                f"{system.conditions()['model']}. Choose another --out, or pass --overwrite to "
                "replace them."
            )
        return bool(record["not_final"])

    def _is_done(self, run: TransferRun) -> bool:
        return run not in self._to_ask_again and super()._is_done(run)

    def runs(self) -> list[TransferRun]:
        """In this order, shards seldom wait for one seed's shared start at once."""
        return [TransferRun(setup, seed) for setup in self._systems for seed in self.seeds]

    def runs_of(self, architecture: str) -> list[TransferRun]:
        return [run for run in self.runs() if run.setup.architecture == architecture]

    def store_of(self, run: TransferRun) -> RunStore:
        return self._store_by_system[run.setup]

    def _train_one(self, run: TransferRun) -> dict[str, object]:
        system, store, task = self._systems[run.setup].for_new_run(), self.store_of(run), self.task
        start = f"{system.shared_start or f'{system.name}.start'}_seed{run.seed}"
        places = (store.checkpoint(run.name), self.out / "logs", store.checkpoint(start))
        lock = store.claim(start, wait=True)
        # A copy, as a system may shuffle its rows in place.
        train = self._train_split.take(list(range(len(self._train_split.texts))))
        system.fit(SystemTraining(train, run.seed, *places, lock, self._cache))
        if self.plan.keep_models and processes.is_main():
            assert task.dataset is not None and task.config is not None
            record = saving.describe_system(
                system, run.seed, task.dataset, task.config, self._train_split
            )
            with saving.model_folder(self.model_path(run)) as folder:
                saving.save_system(system, folder, record | {"study": store.key})
        rewrites = system.rewrite(list(task.sources), list(task.targets or ()))
        outputs = list(rewrites) if isinstance(rewrites, Iterable) else []
        if len(outputs) != len(task.sources) or not all(isinstance(o, str) for o in outputs):
            raise UserError(f"The rewrite() of {system.name} must return one string per text.")
        self._to_ask_again.discard(run)
        replies = {"replies": system.raw_replies} if run.setup.prompt else {}
        provenance = system.provenance if isinstance(system, Prompted) else {}
        return {"outputs": outputs, **replies, **provenance}

    def outputs(self) -> dict[str, Runs]:
        """The test set's rewrites by every finished run, per system."""
        return {
            name: [self.finished(run)["outputs"] for run in self.runs_of(name)]
            for name in self.architectures
        }

    def prompted(self) -> dict[str, PromptedRuns]:
        """The prompts and raw replies of the systems that have them."""
        systems = {
            setup.architecture: each for setup, each in self._systems.items() if setup.prompt
        }
        return {
            name: PromptedRuns(
                [run.setup.prompt for run in self.runs_of(name)],
                [self.finished(run)["replies"] for run in self.runs_of(name)],
                str(system.conditions()["model"]),
            )
            for name, system in systems.items()
        }

    def sharing_starts(self) -> set[str]:
        """The systems whose run n all went on from one checkpoint, and are paired by seed."""
        return {system.name for system in self._systems.values() if system.shared_start}

    def _as_sent(self, architecture: str) -> dict[str, object]:
        """Where a server would not take a setting, the results must not claim it."""
        records = (self.finished(run) for run in self.runs_of(architecture) if run.setup.prompt)
        not_sent = sorted({name for record in records for name in record.get("not_sent", ())})
        if not not_sent:
            return {}
        log.warning(
            f"The server refused the {' and '.join(not_sent)} of {architecture}, and used its own."
        )
        return {"not_sent": not_sent} | (
            {"sampling_temperature": None} if "temperature" in not_sent else {}
        )

    def describe(self) -> dict[str, object]:
        """The `training` of the results. A setting on which systems differ is SYSTEM.SETTING."""
        described: dict[str, object] = {
            "seeds": self.seeds,
            "hash": self._train_split.content_hash(),
        }
        conditions = {
            name: system.conditions() | self._as_sent(name) for name, system in self._chosen.items()
        }
        everything = [described.copy(), *conditions.values()]
        for name, settings in conditions.items():
            for key, value in settings.items():
                is_common = all(other.get(key, value) == value for other in everything)
                described[key if is_common else f"{name}.{key}"] = value
        return described


def _conditions(system: System, train: Split) -> dict[str, object]:
    code = {} if system.name in SYSTEMS else {"code": code_hash(type(system))}
    read = system.data_hash(train)  # more than texts and labels, where it learns from pairs
    return system.conditions() | code | ({} if read == train.content_hash() else {"pairs": read})


def _family(kind: type[System]) -> str:
    """Systems with a shared start are filed together, under the class that has their settings."""
    if kind.name not in SYSTEMS:
        return f"user.{kind.name}"
    if kind.shared_start is None:
        return kind.name
    return next(vars(base) for base in kind.__mro__ if "Settings" in vars(base)).get(
        "name", kind.name
    )
