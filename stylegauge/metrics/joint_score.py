"""The field's joint score J, sentence by sentence. It needs no audit, so it can be published."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stylegauge.errors import UserError
from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.inference.language_model import LanguageModel
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.inference.revision import revisions_signature
from stylegauge.inference.sentence_encoder import SentenceEncoder
from stylegauge.judges.protocol import Judge
from stylegauge.text.language import ENGLISH, MULTILINGUAL_ENCODER, MULTILINGUAL_LANGUAGE_MODEL

Model = str | os.PathLike[str]
SimilarityFunction = Callable[[list[str], list[str]], ArrayLike]  # of outputs and sources
FluencyFunction = Callable[[list[str]], ArrayLike]

SIMILARITY_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FLUENCY_MODEL = "distilbert/distilgpt2"
_FLUENT_SOURCES = 0.9  # the default threshold on perplexity passes this share of the sources
_ACCEPTABLE = ("acceptable", "grammatical", "fluent")
# CoLA models disagree on which of LABEL_0 and LABEL_1 is the good one, so each is asked.
_SOUND = ("The dog ran across the field.", "She has read that book.", "We will meet them at noon.")
_BROKEN = ("Dog the across ran field the.", "She have book that reads a.", "We them will at meets.")
_CLEAR_PREFERENCE = 0.3


def default_models(languages: Sequence[str]) -> dict[str, str]:
    if tuple(languages) == ENGLISH:
        return {"similarity": SIMILARITY_MODEL, "fluency": FLUENCY_MODEL}
    return {"similarity": MULTILINGUAL_ENCODER, "fluency": MULTILINGUAL_LANGUAGE_MODEL}


@dataclass(frozen=True)
class JointRows:
    """The three factors of each row, from 0 to 1."""

    style: np.ndarray
    similarity: np.ndarray
    fluency: np.ndarray

    @property
    def joint(self) -> np.ndarray:
        return self.style * self.similarity * self.fluency


class JointScore:
    """Style × similarity × fluency.

    `fluency` is a language model, whose perplexity must not pass `threshold`, or a
    classifier with an `acceptable` label. With `probabilities`, the judge and such a classifier
    give a probability in place of a pass or fail. A function's numbers are taken as they are.
    """

    def __init__(
        self,
        similarity: Model | SimilarityFunction = SIMILARITY_MODEL,
        fluency: Model | FluencyFunction = FLUENCY_MODEL,
        *,
        threshold: float | str | None = None,
        acceptable: str | None = None,
        probabilities: bool = False,
        trust_remote_code: bool = False,
    ) -> None:
        self._probabilities, self._threshold = probabilities, _as_threshold(threshold)
        self._similarity = (
            similarity if callable(similarity) else SentenceEncoder(similarity, trust_remote_code)
        )
        self._fluency = fluency if callable(fluency) else _load_fluency(fluency, trust_remote_code)
        if threshold is not None and not isinstance(self._fluency, LanguageModel):
            raise UserError("joint's threshold is a perplexity, and needs a language model.")
        if isinstance(self._fluency, PretrainedClassifier):
            self._acceptable = _acceptable_label(self._fluency, acceptable)
        elif acceptable is not None:
            raise UserError("joint's acceptable names a label, and needs a fluency classifier.")
        self.models = [f"similarity:{_name(self._similarity)}", f"fluency:{_name(self._fluency)}"]

    def rows(
        self, sources: Sequence[str], outputs: Sequence[str], targets: Sequence[str], judge: Judge
    ) -> JointRows:
        """An empty output is not fluent."""
        is_text = np.array([bool(text.strip()) for text in outputs])
        return JointRows(
            self._styles(outputs, targets, judge),
            self._similarities(list(outputs), list(sources)),
            self._fluencies(list(outputs), sources) * is_text,
        )

    def signature(self, sources: Sequence[str], judge: Judge) -> str:
        """The three models, and how their answers are read."""
        parts = [f"style:{judge.name}", *self.models]
        if isinstance(self._fluency, LanguageModel):
            parts.append(f"threshold:{self._threshold_for(self._fluency, sources):.15g}")
        elif isinstance(self._fluency, PretrainedClassifier):
            parts.append(f"acceptable:{self._fluency.labels[self._acceptable]}")
        parts.append(f"probabilities:{'yes' if self._probabilities else 'no'}")
        models = {"style": judge, "similarity": self._similarity, "fluency": self._fluency}
        revisions = {role: getattr(model, "revision", None) for role, model in models.items()}
        return "|".join([*parts, *revisions_signature(revisions)])

    def _styles(self, outputs: Sequence[str], targets: Sequence[str], judge: Judge) -> np.ndarray:
        if not self._probabilities:
            return (judge(outputs) == np.array(targets)).astype(float)
        styles, columns = np.unique(targets, return_inverse=True)
        return judge.probabilities(outputs, styles.tolist())[np.arange(len(outputs)), columns]

    def _similarities(self, outputs: list[str], sources: list[str]) -> np.ndarray:
        if callable(self._similarity):
            return _shares("similarity", self._similarity(outputs, sources), len(outputs))
        embed = self._similarity.embed
        return np.clip((embed(outputs) * embed(sources)).sum(axis=-1), 0, 1)

    def _fluencies(self, outputs: list[str], sources: Sequence[str]) -> np.ndarray:
        model = self._fluency
        if isinstance(model, LanguageModel):
            passes = _perplexities(model, outputs) <= self._threshold_for(model, sources)
            return passes.astype(float)
        if isinstance(model, PretrainedClassifier):
            chances = model.probabilities(outputs)[:, self._acceptable]
            return chances if self._probabilities else (chances >= 0.5).astype(float)
        return _shares("fluency", model(outputs), len(outputs))

    def _threshold_for(self, model: LanguageModel, sources: Sequence[str]) -> float:
        """No one number suits every model and corpus, so the real text at hand sets it."""
        if self._threshold is not None:
            return self._threshold
        perplexities = _perplexities(model, sorted(set(sources)))
        if not len(perplexities := perplexities[np.isfinite(perplexities)]):
            raise UserError("All sources are empty, so joint needs a threshold on perplexity.")
        bar = float(np.quantile(perplexities, _FLUENT_SOURCES, method="higher"))
        return math.ceil(bar)  # a whole number, which the signature can state in full


def _name(model: object) -> str:
    return str(getattr(model, "name", None) or getattr(model, "__name__", "function"))


def _as_threshold(threshold: float | str | None) -> float | None:
    try:
        if threshold is None or float(threshold) >= 1:
            return None if threshold is None else float(threshold)
    except (TypeError, ValueError):
        pass
    raise UserError(f"joint's threshold is a perplexity, such as 500, and not {threshold!r}.")


def _load_fluency(model: Model, trust_remote_code: bool) -> LanguageModel | PretrainedClassifier:
    pretrained = PretrainedModel(model, trust_remote_code)

    def architectures() -> list[str]:
        from transformers import AutoConfig

        return pretrained.load(AutoConfig).architectures or []

    names = pretrained.fact("architectures", architectures)
    is_classifier = any(name.endswith("ForSequenceClassification") for name in names)
    return (PretrainedClassifier if is_classifier else LanguageModel)(model, trust_remote_code)


def _acceptable_label(model: PretrainedClassifier, name: str | None) -> int:
    labels = list(model.labels)
    if name is None:
        if named := [n for n, label in enumerate(labels) if label.lower() in _ACCEPTABLE]:
            return named[0]
        gains = (model.probabilities(_SOUND) - model.probabilities(_BROKEN)).mean(axis=0)
        if gains.max() >= _CLEAR_PREFERENCE:
            return int(gains.argmax())
    elif name in labels:
        return labels.index(name)
    raise UserError(
        f"Say which label of {model.name} means a fluent text: {', '.join(labels)}. Give joint "
        "acceptable:LABEL (in evaluate, acceptable=LABEL)."
    )


def _perplexities(model: LanguageModel, texts: Sequence[str]) -> np.ndarray:
    """Each text's own, and NaN for an empty one."""
    losses, tokens = model.losses(texts).T
    with np.errstate(invalid="ignore"):
        return np.exp(losses / tokens)


def _shares(role: str, answers: ArrayLike, rows: int) -> np.ndarray:
    try:
        values = np.array(answers, float)
    except (TypeError, ValueError):
        values = np.empty(0)
    # A cosine in single precision may pass 1 in its last digit.
    if values.shape != (rows,) or not np.all((values >= 0) & (values <= 1 + 1e-5)):
        raise UserError(f"The {role} function must give a number from 0 to 1 for each text.")
    return np.minimum(values, 1)
