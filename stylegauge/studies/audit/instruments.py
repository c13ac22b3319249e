"""The judge and the metrics of an audit, and what keeps its default axis from deciding."""

from collections.abc import Collection, Mapping, Sequence, Sized
from dataclasses import replace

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
from stylegauge.studies.audit.examples import folds_of, judge_from_examples
from stylegauge.studies.audit.judge_test import JudgeTest, Obstacle, form_for_quality
from stylegauge.studies.audit.options import AuditOptions
from stylegauge.studies.audit.task import Task
from stylegauge.text.language import KNOWN, is_in, languages_of, name_of

_Chosen = list[tuple[Metric, PathLike | None]]
_JUDGE_LEFT_OUT = "so nothing can tell whether a rewrite has the style."
_SHOW_IT = "give five or more texts in that style with --style-examples FILE"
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
        if options.language is not None:
            languages_of((), options.language)  # refuses a wrong code
        self._label_map = pairs("--label-map", "LABEL=STYLE", options.label_map) or None
        self.obstacle: Obstacle | None = None
        self._users = self._asked(users_scores, ("judge", "references"))[1]
        self.judge = self._load_judge(options.needs_judge)
        available = {"judge": self.judge is not None, "references": task.has_references}
        chosen, users = self._asked(users_scores, [need for need in available if available[need]])
        inputs.check_names(users, [metric.name for metric, _ in chosen if is_built_in(metric)])
        if taken := [name for name in users if name in human_metrics]:
            raise UserError(f"--ratings gives {taken[0]}. Give your own score another name.")
        known = dict.fromkeys([*METRICS, *(m.name for m, _ in chosen), *users, *human_metrics])
        check_axes(options.chosen_axes, known, users_scores, systems)
        self._check_all_is_used([metric for metric, _ in chosen])
        self.metrics = self._loaded(chosen)
        self.attacker = self._load_attacker() if options.wants_attack else None

    def prepare(self, workload: Workload) -> None:
        """Tests the judge and, unless the user chose the axes, tries to add the default one."""
        if self.judge is not None:
            if self._task.learns_from:
                folds = folds_of(self._task)
                every = (run for runs in workload.runs.values() for run in runs)
                self.judge.keep_apart(
                    each for run in every for each in zip(run, folds, strict=True)
                )
            # A function's labels show only in its answers, and the sources may all have one.
            self.judge([text for run in (*workload.systems, *workload.floors) for text in run])
        for metric in self.metrics:
            metric.prepare(workload)
        asked, decides = self.decider, not self._options.chosen_axes
        if self.judge is None:
            return
        if decides and (unknown := self._unknown_language(workload)):
            self.obstacle = unknown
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
        """Those whose models do not know the texts' language."""

        def known_to(metric: Metric) -> Collection[str] | None:
            is_judged = (
                self.judge is not None and self.judge.is_built_in and "judge" in metric.needs
            )
            return metric.known_languages or (KNOWN if is_judged else None)

        limited = [(metric, known) for metric in self.metrics if (known := known_to(metric))]
        languages = set(self._languages_in(workload)) if limited else set()
        return [metric for metric, known in limited if not languages.issubset(known)]

    def _languages_in(self, workload: Workload) -> tuple[str, ...]:
        """One system that writes another language has failed. If all do, that is the task."""
        own = self._task.languages
        if self._options.language or any(is_in(run, own) for run in workload.systems):
            return own
        return tuple(dict.fromkeys([*own, *languages_of(workload.systems[0])]))

    def _unknown_language(self, workload: Workload | None = None) -> Obstacle | None:
        own = self._task.languages
        cure = "give people's ratings with --ratings, or name a metric that suits it with --axis"
        if unknown := [code for code in own if code not in KNOWN]:
            cause = (
                f"Some or all of the texts are in {name_of(unknown[0])}, which the default "
                "models do not know."
            )
            return Obstacle(
                "unknown_language", cause, f"name their language with --language, or {cure}"
            )
        if workload and (others := [c for c in self._languages_in(workload) if c not in own]):
            cause = (
                f"Every system writes in another language than the sources, such as "
                f"{name_of(others[0])}, and the default models cannot judge a translation."
            )
            return Obstacle("unknown_language", cause, cure)
        return None

    def _refuse_an_unknown_language(self) -> None:
        if unknown := self._unknown_language():
            raise UserError(
                f"{unknown.cause} Give a classifier with --judge MODEL, or --dataset to train one."
            )

    def _asked(
        self, users_scores: Collection[str], available: Collection[str]
    ) -> tuple[_Chosen, list[str]]:
        """The metrics, and the names of the user's own."""
        asked = [self._options.metric]
        users = [m.name for m, _ in choose_metrics(asked, available) if not is_built_in(m)]
        users += users_scores
        axes = [axis for axis in self._options.chosen_axes if axis in METRICS and axis not in users]
        chosen = choose_metrics([*asked, axes], available, lambda: self._task.languages)
        for metric, _ in chosen:
            metric.brief = self._task.brief
        return chosen + [(more, None) for m, _ in chosen for more in m.further_metrics()], users

    def _check_all_is_used(self, metrics: Sequence[Metric]) -> None:
        options = self._options
        is_rated = any(metric.is_prompted for metric in metrics)
        rubric = "--metric rubric=MODEL or preference=MODEL"
        for name, is_used, user in (
            ("label_map", self.judge is not None, "a judge"),
            ("rated_floor_rows", is_rated, rubric),
            ("reply_tokens", is_rated, rubric),
            ("style_examples", is_rated or options.judge is None, f"the default judge, {rubric}"),
            ("style_guide", is_rated, rubric),
            ("questions", is_rated or bool(options.rating_tables), f"--ratings, {rubric}"),
        ):
            given = getattr(options, name)
            if not is_used and given is not None and (not isinstance(given, Sized) or len(given)):
                raise UserError(
                    f"--{name.replace('_', '-')} is for {user}, and there is none here. Add one, "
                    "or leave the flag out."
                )

    def _loaded(self, chosen: _Chosen) -> list[Metric]:
        for metric, model in chosen:
            metric.languages = lambda: self._task.languages
            if model is not None:
                metric.prompting = self._options.prompting
                metric.load(model, self._options.trust_remote_code)
        return [metric for metric, _ in chosen]

    def _load_judge(self, is_needed: bool) -> Judge | None:
        task, options = self._task, self._options
        if options.judge == BUILT_IN:
            self._refuse_an_unknown_language()
        if task.learns_from:
            return self._learn_judge(is_needed or task.learns_from == "examples")
        if options.judge is not None or task.train is not None:
            judge = load_judge(options.judge, task, self._label_map, options.trust_remote_code)
            if judge is None:
                cause = f"--judge none leaves out the judge, {_JUDGE_LEFT_OUT}"
                self.obstacle = Obstacle("no_judge", cause, "leave out that flag")
            return judge
        if task.targets is None:
            cause = f"The target style is not known, {_JUDGE_LEFT_OUT}"
            self.obstacle = Obstacle(
                "no_judge", cause, f"{_SHOW_IT}, or name it with --to: {_STYLES}"
            )
        elif not has_built_in_judge(task.targets, styles_in(task)):
            names = " together with ".join(map(repr, sorted(styles_in(task))))
            self.obstacle = Obstacle(
                "no_judge",
                f"No built-in judge knows the style {names}, {_JUDGE_LEFT_OUT}",
                f"{_SHOW_IT}, or give a classifier with --judge MODEL, or --dataset DATASET to "
                f"train one, or name a built-in style with --to: {_STYLES}",
            )
        elif options.chosen_axes and not is_needed:
            cause = "The metrics of --axis need no judge of the style, so none was loaded."
            self.obstacle = Obstacle("no_judge", cause, f"give --judge {BUILT_IN} for accuracy too")
        elif unknown := self._unknown_language():
            if is_needed:
                self._refuse_an_unknown_language()
            self.obstacle = unknown
        else:
            try:
                return load_judge(BUILT_IN, task, self._label_map, False)
            except ModelUnavailable as error:
                if is_needed:
                    raise
                self.obstacle = _unavailable(error)
        return None

    def _learn_judge(self, is_needed: bool) -> Judge | None:
        if not is_needed and (unknown := self._unknown_language()):
            self.obstacle = unknown
            return None
        try:
            return judge_from_examples(self._task)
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
        # A judge may calibrate itself now, and so need that memory before the models need theirs.
        assert self.judge is not None
        self.judge.probabilities(workload.sources[:1])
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
