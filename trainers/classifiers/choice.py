"""What `--model` names: a classifier of the table, a pretrained model, or an estimator."""

import os
from collections.abc import Mapping

from stylegauge.errors import UserError
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.protocol import Learner
from stylegauge.trainers.classifiers.transformer import TransformerLearner, TransformerSettings
from stylegauge.trainers.settings import AnySettings, NoSettings, flag, has_preset, resolve


def learners_with_flags() -> list[type[Learner]]:
    """Those whose settings are flags of the trainer and of `overlap`."""
    return [*CLASSIFIERS.values(), TransformerLearner]


def choose_learner(
    model: object, preset: str, overrides: Mapping[str, object], trust_remote_code: bool
) -> Learner:
    """The learner for `--model`, with the preset's settings and the overrides that are not None."""
    if isinstance(model, str) and model in CLASSIFIERS:
        kind = CLASSIFIERS[model]
        _check_preset(kind.Settings, preset)
        return kind(resolve(kind.Settings, preset, overrides))
    if isinstance(model, str | os.PathLike):
        settings = resolve(TransformerSettings, preset, overrides)
        return TransformerLearner(settings, model, trust_remote_code)
    from stylegauge.trainers.classifiers.estimator import EstimatorLearner

    if names := [name for name, value in overrides.items() if value is not None]:
        raise UserError(
            f"{flag(min(names))} does not apply to an estimator. Set its own parameters."
        )
    _check_preset(NoSettings, preset)
    return EstimatorLearner(model)


def _check_preset(settings: type[AnySettings], preset: str) -> None:
    if not has_preset(settings, preset):
        raise UserError(
            "--preset paper is for a pretrained model. Add --model FacebookAI/roberta-large."
        )
