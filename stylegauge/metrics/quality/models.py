"""The pretrained models behind `quality`."""

import json
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from stylegauge.errors import UserError
from stylegauge.inference.classifier import PretrainedClassifier
from stylegauge.inference.language_model import LanguageModel
from stylegauge.inference.loading import announce_downloads
from stylegauge.inference.pretrained_model import PretrainedModel
from stylegauge.inference.revision import is_default
from stylegauge.inference.token_states import TokenStates
from stylegauge.metrics.quality.detector import DEPTH, fit_probe
from stylegauge.metrics.roles import models_by_role
from stylegauge.text.language import is_english_only

DEFAULT_MODELS = {
    "similarity": "sentence-transformers/all-MiniLM-L6-v2",
    "inference": "cross-encoder/nli-MiniLM2-L6-H768",
    "sentiment": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "detector": "google-bert/bert-base-uncased",
    "language": "distilbert/distilgpt2",
}
_PROBE_SENTENCES = 4000


class Models:
    """`choice` swaps some of them, as ROLE:MODEL,ROLE:MODEL."""

    def __init__(self, choice: str | PathLike[str] = "", trust_remote_code: bool = False) -> None:
        self._chosen = chosen = models_by_role("quality", choice, DEFAULT_MODELS)
        self._trust_remote_code = trust_remote_code
        self.swapped = [
            role for role, model in chosen.items() if not is_default(model, DEFAULT_MODELS[role])
        ]
        self.english_only = any(map(is_english_only, chosen.values()))
        kept = [model for role, model in chosen.items() if role not in ("sentiment", *self.swapped)]
        announce_downloads("quality", [PretrainedModel(model, False).location for model in kept])
        self.similarity = TokenStates(chosen["similarity"], 1, trust_remote_code)
        self.detector = TokenStates(chosen["detector"], DEPTH, trust_remote_code)
        self.language = LanguageModel(chosen["language"], trust_remote_code)
        self._inference = PretrainedClassifier(chosen["inference"], trust_remote_code)
        self._relations = _columns(self._inference, "inference", "contradiction", "entailment")
        self._probe: np.ndarray | None = None
        opened: dict[str, TokenStates | PretrainedClassifier | LanguageModel] = {
            "similarity": self.similarity,
            "inference": self._inference,
            "detector": self.detector,
            "language": self.language,
        }
        self.names = chosen | {role: model.name for role, model in opened.items()}
        self.revisions = {role: model.revision for role, model in opened.items()}
        if "sentiment" in self.swapped:
            self.names["sentiment"] = self._sentiment[0].name

    @cached_property
    def _sentiment(self) -> tuple[PretrainedClassifier, list[int]]:
        """Loaded only for styles that are sentiments."""
        model = PretrainedClassifier(self._chosen["sentiment"], self._trust_remote_code)
        self.revisions["sentiment"] = model.revision
        return model, _columns(model, "sentiment", "negative", "positive")

    def positivity(self, texts: Sequence[str]) -> np.ndarray:
        """The probability that each text is positive rather than negative."""
        model, columns = self._sentiment
        negative, positive = model.probabilities(texts)[:, columns].T
        return positive / np.maximum(negative + positive, 1e-300)

    def relations(self, premises: Sequence[str], hypotheses: Sequence[str]) -> np.ndarray:
        """The probabilities of contradiction and of entailment, as [2, pair]."""
        pairs = list(zip(premises, hypotheses, strict=True))
        return self._inference.probabilities(pairs)[:, self._relations].T

    def probe(self, sources: Sequence[str]) -> np.ndarray:
        """The shipped probe fits only its own encoder. Another's learns from the sources."""
        if self._probe is None and "detector" in self.swapped:
            self._probe = fit_probe(self.detector, sorted(set(sources))[:_PROBE_SENTENCES])
        elif self._probe is None:
            stored = json.loads(Path(__file__).with_name("detector.json").read_text("utf-8"))
            self._probe = np.array(stored["probe"])
        return self._probe


def _columns(model: PretrainedClassifier, role: str, *names: str) -> list[int]:
    labels = [label.lower() for label in model.labels]
    if not set(names) <= set(labels):
        raise UserError(
            f"The {role} model of quality needs the labels {' and '.join(names)}, and "
            f"{model.name} has {', '.join(model.labels)}. Give one such as {DEFAULT_MODELS[role]}."
        )
    return [labels.index(name) for name in names]
