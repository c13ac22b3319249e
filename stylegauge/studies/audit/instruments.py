"""The judge and the metrics of an audit, and what keeps its default axis from deciding."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from stylegauge.arguments import PathLike, pairs
from stylegauge.errors import ModelUnavailable, UserError
from stylegauge.judges.builtin.styles import TARGETS, built_in_name, has_built_in_judge
from stylegauge.judges.choice import BUILT_IN, Judge, internal_classifier, load_judge
from stylegauge.judges.protocol import styles_in
from stylegauge.metrics import METRICS
from stylegauge.metrics.choice import choose_metrics
from stylegauge.metrics.protocol import Metric, Workload
from stylegauge.progress import log
from stylegauge.studies.audit import inputs
from stylegauge.studies.audit.axes import check_axes
from stylegauge.studies.audit.judge_test import JudgeTest, Obstacle, form_for_quality
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.task import Task
from stylegauge.text.language import looks_english

_Chosen = list[tuple[Metric, PathLike | None]]
_NOT_ENGLISH = Obstacle(
    "not_english",
    "Some or all of the texts are not in English, and the default models know only English.",
    "give people's ratings with --ratings, or name a metric that suits the language with --axis",
)
_JUDGES_ARE_ENGLISH = (
    "The sources are not all in English, and the built-in judges know only English. Give a "
    "classifier with --judge MODEL, or --dataset to train one."
)
_JUDGE_LEFT_OUT = "so nothing can tell whether a rewrite has the style."
_STYLES = ", ".join(style for style in TARGETS if built_in_name(style) == style)


def is_built_in(metric: Metric) -> bool:
    return METRICS.get(metric.name) is type(metric)


class Instruments:
    """Making it checks what the user asked for. What was not asked for never raises an error.

    `obstacle` says why the default axis cannot decide, where that is so.
    """

    def __init__(
        self,
        task: Task,
        options: AuditOptions,
        systems: Collection[str],
        users_scores: Mapping[str, Collection[str]],
        human_metrics: Sequence[str],
    ) -> None:
        self._task, self._options = task, options
        self._label_map = pairs("--label-map", "LABEL=STYLE", options.label_map) or None
        self.obstacle: Obstacle | None = None
        wants_attack = bool(options.attack or options.attack_model or options.attack_batch)
        asked, self._users = self._asked(users_scores, ("judge", "references"))
        needs_judge = wants_attack or any(
            "judge" in metric.needs
            and (not metric.is_default or metric.name in options.chosen_axes)
            for metric, _ in asked
        )
        self.judge = self._load_judge(needs_judge)
        available = {"judge": self.judge is not None, "references": task.has_references}
        chosen, users = self._asked(users_scores, [need for need in available if available[need]])
        inputs.check_names(users, [metric.name for metric, _ in chosen if is_built_in(metric)])
        if taken := [name for name in users if name in human_metrics]:
            raise UserError(f"--ratings gives {taken[0]}. Give your own score another name.")
        known = dict.fromkeys([*METRICS, *users, *human_metrics])
        check_axes(options.chosen_axes, known, users_scores, systems)
        self._check_all_is_used([metric for metric, _ in chosen])
        self.metrics = self._loaded(chosen)
        self.attacker = self._load_attacker() if wants_attack else None

    def prepare(self, workload: Workload) -> None:
        """Tests the judge and, unless the user chose the axes, tries to add the default one."""
        if self.judge is not None:
            # A function's labels show only in its answers, and the sources may all have one.
            self.judge([text for run in (*workload.systems, *workload.floors) for text in run])
        for metric in self.metrics:
            metric.prepare(workload)
        asked, decides = self.decider, not self._options.chosen_axes
        if self.judge is None:
            return
        if decides and (asked is None or asked.english_only) and not self._is_english(workload):
            self.obstacle = _NOT_ENGLISH
            return
        form = form_for_quality(self._task) if decides or asked else str
        self.obstacle = JudgeTest(self.judge, self._task, form).obstacle(workload.systems)
        if decides and not (asked or self.obstacle):
            self._add_decider(workload)

    @property
    def decider(self) -> Metric | None:
        """The axis, unless the user gives another."""
        return next((m for m in self.metrics if m.decides and is_built_in(m)), None)

    def foreign_metrics(self, workload: Workload) -> list[Metric]:
        """Those whose models know only English, where the texts are in another language."""
        is_ours = self.judge is not None and self.judge.is_built_in
        english = [m for m in self.metrics if m.english_only or (is_ours and "judge" in m.needs)]
        return english if english and not self._is_english(workload) else []

    def _is_english(self, workload: Workload) -> bool:
        """One system that writes another language has failed. If all do, that is the task."""
        return self._has_english_sources and any(map(looks_english, workload.systems))

    @cached_property
    def _has_english_sources(self) -> bool:
        return looks_english(self._task.sources)

    def _asked(
        self, users_scores: Collection[str], available: Collection[str]
    ) -> tuple[_Chosen, list[str]]:
        """The metrics, and the names of the user's own."""
        asked = [self._options.metric]
        users = [m.name for m, _ in choose_metrics(asked, available) if not is_built_in(m)]
        users += users_scores
        axes = [axis for axis in self._options.chosen_axes if axis in METRICS and axis not in users]
        return choose_metrics([*asked, axes], available), users

    def _check_all_is_used(self, metrics: Sequence[Metric]) -> None:
        options = self._options
        is_rated, rubric = any(m.is_prompted for m in metrics), "--metric rubric=MODEL"
        for name, is_used, user in (
            ("label_map", self.judge is not None, "a judge"),
            ("rated_floor_rows", is_rated, rubric),
            ("reply_tokens", is_rated, rubric),
        ):
            if not is_used and getattr(options, name) not in (getattr(AuditOptions, name), [], {}):
                raise UserError(
                    f"--{name.replace('_', '-')} is for {user}, and there is none here. Add one, "
                    "or leave the flag out."
                )

    def _loaded(self, chosen: _Chosen) -> list[Metric]:
        for metric, model in chosen:
            if model is not None:
                metric.prompting = self._options.prompting
                metric.load(model, self._options.trust_remote_code)
        return [metric for metric, _ in chosen]

    def _load_judge(self, is_needed: bool) -> Judge | None:
        task, options = self._task, self._options
        if options.judge == BUILT_IN and not self._has_english_sources:
            raise UserError(_JUDGES_ARE_ENGLISH)
        if options.judge is not None or task.train is not None:
            judge = load_judge(options.judge, task, self._label_map, options.trust_remote_code)
            if judge is None:
                cause = f"--judge none leaves out the judge, {_JUDGE_LEFT_OUT}"
                self.obstacle = Obstacle("no_judge", cause, "leave out that flag")
            return judge
        if task.targets is None:
            cause = f"The target style is not known, {_JUDGE_LEFT_OUT}"
            self.obstacle = Obstacle("no_judge", cause, f"name it with --to: {_STYLES}")
        elif not has_built_in_judge(task.targets, styles_in(task)):
            names = " together with ".join(map(repr, sorted(styles_in(task))))
            self.obstacle = Obstacle(
                "no_judge",
                f"No built-in judge knows the style {names}, {_JUDGE_LEFT_OUT}",
                "give a classifier with --judge MODEL, or --dataset DATASET to train one, or "
                f"name a built-in style with --to: {_STYLES}",
            )
        elif options.chosen_axes and not is_needed:
            cause = "The metrics of --axis need no judge of the style, so none was loaded."
            self.obstacle = Obstacle("no_judge", cause, f"give --judge {BUILT_IN} for accuracy too")
        elif not self._has_english_sources:
            if is_needed:
                raise UserError(_JUDGES_ARE_ENGLISH)
            self.obstacle = _NOT_ENGLISH
        else:
            try:
                return load_judge(BUILT_IN, task, self._label_map, False)
            except ModelUnavailable as error:
                if is_needed:
                    raise
                self.obstacle = _unavailable(error)
        return None

    def _add_decider(self, workload: Workload) -> None:
        kind = next(kind for kind in METRICS.values() if kind.decides)
        names = {kind.name, *kind.comes_with}
        if taken := sorted(names.intersection(self._users)):
            self.obstacle = Obstacle(
                "name_taken",
                f"A score of yours is named {taken[0]}, so stylegauge's own was left out.",
                f"give yours another name, or let it decide with --axis {taken[0]}",
            )
            return
        chosen = choose_metrics([kind.name], ["judge"])
        try:
            added = self._loaded([each for each in chosen if each[0].name in names])
            added[0].prepare(replace(workload, is_asked_for=False))
        except ModelUnavailable as error:
            self.obstacle = _unavailable(error)
        else:
            self.metrics += added

    def _load_attacker(self) -> Judge:
        if self.judge is None:
            raise UserError(
                "--attack shows how a judge is fooled. Give --to with a built-in style or with "
                "--judge, or give --dataset."
            )
        if (model := self._options.attack_model) is None:
            return internal_classifier(self._task)
        attacker = load_judge(model, self._task, self._label_map, self._options.trust_remote_code)
        if attacker is None or (
            attacker.description["hash"] == self.judge.description["hash"] is not None
        ):
            raise UserError("--attack-model must be a classifier other than the judge.")
        return attacker


def _unavailable(error: ModelUnavailable) -> Obstacle:
    log.info(str(error))  # the library's words may hold a local path, so they stay out of results
    return Obstacle(
        "models_unavailable",
        f"The model {error.model}, which helps to judge the rewrites, could not be downloaded.",
        "run the same command once where huggingface.co can be reached",
    )
