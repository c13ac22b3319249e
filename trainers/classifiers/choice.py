"""What `--model` names."""

import os
from collections.abc import Mapping
from typing import Any

from stylegauge.core.errors import UserError
from stylegauge.trainers.classifiers.protocol import Learner
from stylegauge.trainers.settings import (
    NGRAM_MODELS,
    ROBUST_DEFAULTS,
    NgramSettings,
    TransformerSettings,
    flag,
    launcher_settings,
    resolve,
)


def choose_learner(
    model: Any, preset: str, overrides: Mapping[str, Any], trust_remote_code: bool
) -> Learner:
    """Each kind is imported when it is chosen: the n-gram study needs no torch."""
    given = {name: value for name, value in overrides.items() if value is not None}
    if isinstance(model, str) and model in NGRAM_MODELS:
        from stylegauge.trainers.classifiers.ngram import NgramLearner
        from stylegauge.trainers.classifiers.robust import RobustLearner

        if preset == "paper":
            raise UserError(
                "--preset paper is for a pretrained model. Add --model FacebookAI/roberta-large."
            )
        if model == "robust":
            return RobustLearner(resolve(NgramSettings, preset, given, ROBUST_DEFAULTS))
        return NgramLearner(resolve(NgramSettings, preset, given))
    if isinstance(model, str | os.PathLike):
        settings = resolve(TransformerSettings, preset, given, launcher_settings())
        from stylegauge.trainers.classifiers.transformer import TransformerLearner

        return TransformerLearner(model, settings, trust_remote_code)
    from stylegauge.trainers.classifiers.estimator import EstimatorLearner

    if given:
        raise UserError(
            f"{flag(min(given))} does not apply to an estimator. Set its own parameters."
        )
    return EstimatorLearner(model)
