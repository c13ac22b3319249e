"""The field's joint score J, as a metric of an audit."""

import os

import numpy as np

from stylegauge.arguments import PathLike, pairs
from stylegauge.errors import UserError, check_choice
from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.judges.protocol import Judge
from stylegauge.judges.supplied import as_judge
from stylegauge.metrics.joint_score import JointScore, default_models
from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.metrics.roles import models_by_role, without_settings
from stylegauge.text.language import languages_known_to

_SETTINGS = ("threshold", "acceptable", "probabilities", "label")


class Joint(Metric):
    """The mean over sentences of style × similarity × fluency (Krishna et al. 2020).

    Published values differ in their three models, so name those that you change, as in
    `joint=similarity:MODEL,fluency:MODEL`. No published table has been reproduced, and the default
    threshold was not fitted to ratings.

    - `style:MODEL` is a classifier in place of the audit's judge, and `label:LABEL=STYLE` renames
      one of its labels.
    - `similarity:MODEL` is a sentence encoder, by default all-MiniLM-L6-v2. A negative cosine
      counts as 0.
    - `fluency:MODEL` is a language model, by default distilgpt2, or a classifier of acceptability
      whose label for fluent text is `acceptable:LABEL`.
    - `threshold:N` is the highest perplexity of a fluent sentence. By default, nine in ten sources
      stay within it.
    - `probabilities:yes` takes a classifier's probability in place of a pass or a fail.
    """

    name, label = "joint", "joint score"
    bounds = (0.0, 1.0)
    needs = ("judge",)
    default_model = ""
    reads_typography = True

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        roles, settings = without_settings(os.fspath(model), _SETTINGS)
        defaults = {"style": None, **default_models(self.languages())}
        models = models_by_role(self.name, roles, defaults)
        for name, values in settings.items():
            if name != "label" and len(set(values)) > 1:
                raise UserError(f"joint has {' and '.join(values)} as its {name}. Give one.")
        last = {name: values[-1] for name, values in settings.items()}
        check_choice("joint's probabilities", last.get("probabilities", "no"), ("yes", "no"))
        self._label_map = pairs("joint's label", "LABEL=STYLE", settings.get("label")) or None
        self._style_model, self._trust_remote_code = models["style"], trust_remote_code
        self._style_judge: Judge | None = None
        # The styles are not known yet, but a wrong model should show before any slow work.
        style = (
            PretrainedClassifier(models["style"], trust_remote_code).name
            if models["style"]
            else None
        )
        self._score = JointScore(
            str(models["similarity"]),
            str(models["fluency"]),
            threshold=last.get("threshold"),
            acceptable=last.get("acceptable"),
            probabilities=last.get("probabilities") == "yes",
            trust_remote_code=trust_remote_code,
        )
        self.model_name = ",".join([f"style:{style}"] * bool(style) + self._score.models)
        known = filter(None, (languages_known_to(str(model)) for model in models.values()))
        self.known_languages = min(known, key=len, default=None)

    def score(self, rewrites: Rewrites) -> np.ndarray:
        runs = len(rewrites.runs)
        sources, targets = list(rewrites.sources) * runs, list(rewrites.targets or ()) * runs
        rows = self._score.rows(sources, rewrites.outputs, targets, self._judge(rewrites))
        return rewrites.by_run(rows.joint)

    def signature(self, rewrites: Rewrites) -> str:
        return self._score.signature(rewrites.sources, self._judge(rewrites))

    def _judge(self, rewrites: Rewrites) -> Judge:
        assert rewrites.judge is not None
        if self._style_model and self._style_judge is None:
            styles = rewrites.judge.reading.styles
            self._style_judge = as_judge(
                self._style_model, styles, self._label_map, self._trust_remote_code
            )
        return self._style_judge or rewrites.judge
