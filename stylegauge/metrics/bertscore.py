"""BERTScore's F1 (Zhang et al. 2020), with no weights for rare words and no rescaling.

The `bert-score` package cuts a long text short, and keeps neither a cache nor a model's commit.
"""

import os
from collections.abc import Iterator

import numpy as np

from stylegauge.arguments import PathLike
from stylegauge.errors import UserError
from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.metrics.roles import without_settings
from stylegauge.text.language import languages_known_to

# The layers that its authors found best.
_LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "distilroberta-base": 5,
    "bert-base-uncased": 9,
    "bert-large-uncased": 18,
    "bert-base-multilingual-cased": 9,
    "bert-base-chinese": 8,
    "distilbert-base-uncased": 5,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
    "deberta-xlarge-mnli": 40,
}
_CHARACTERS_AT_ONCE = 100_000  # whose states are held
Pair = tuple[str, str]


class BertScore(Metric):
    """How well an output's tokens match those of its best reference, or else of its source.

    It is the F1 of Zhang et al. (2020), without weights for rare words or rescaling. It reads layer
    17 of its default model (1.4 GB), or for other languages layer 9 of multilingual BERT.
    `bertscore=MODEL,layer:N` chooses another. It hardly sees the style.
    """

    name, label = "bertscore", "BERTScore"
    bounds = (-1.0, 1.0)
    uses_if_given = ("references",)
    default_model = "FacebookAI/roberta-large"
    multilingual_model = "google-bert/bert-base-multilingual-cased"
    reads_typography = True
    gamed_by = "copying the source, as it hardly sees the style"

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        from stylegauge.inference.token_states import TokenStates

        name, settings = without_settings(os.fspath(model), ("layer",))
        usual = _LAYERS.get(name.partition("@")[0].rstrip("/").rpartition("/")[2])
        layer = settings["layer"][-1] if settings else str(usual)
        if not (name and layer.isdecimal() and int(layer)):
            raise UserError(
                f"bertscore needs to know which layer of {name or 'which model'} to read. Give "
                "--metric bertscore=MODEL,layer:N, with N from 1."
            )
        self._layer, self._encoder = int(layer), TokenStates(name, [int(layer)], trust_remote_code)
        self.model_name = self._encoder.name
        self.known_languages = languages_known_to(self.model_name)
        self.rewards_copying = None if self.needs else True

    def score(self, rewrites: Rewrites) -> np.ndarray:
        rows = rewrites.references if self.needs else [[text] for text in rewrites.sources]
        pairs = [
            (output.strip(), text.strip())
            for run in rewrites.runs
            for output, texts in zip(run, rows, strict=True)
            for text in texts
        ]
        kind = f"BERTScore at layer {self._layer}"
        found = iter(self._encoder.pretrained.results(kind, pairs, self._compute))
        best = [
            [max([next(found)[0] for _ in texts], default=np.nan) for texts in rows]
            for _ in rewrites.runs
        ]
        return np.array(best, float)

    def _compute(self, pairs: list[Pair]) -> Iterator[tuple[list[int], list[list[float]]]]:
        """The pairs of a reference go together, so that it is read once."""
        order = sorted(range(len(pairs)), key=lambda row: pairs[row][1])
        parts = np.cumsum([len(pairs[row][0]) for row in order]) // _CHARACTERS_AT_ONCE
        for rows in np.split(np.array(order), np.flatnonzero(np.diff(parts)) + 1):
            texts = list(dict.fromkeys(text for row in rows for text in pairs[row]))
            states = dict(zip(texts, self._encoder.states(texts), strict=True))
            own = {text: np.array(self._encoder.token_ends(text)) > 0 for text in texts}
            yield (
                rows.tolist(),
                [[_f1(*(each[t] for each in (states, own) for t in pairs[row]))] for row in rows],
            )

    def signature(self, rewrites: Rewrites) -> str:
        against = "references" if self.needs else "sources"
        return f"model:{self.model_name}|layer:{self._layer}|idf:no|rescaled:no|against:{against}"


def _f1(ours: np.ndarray, theirs: np.ndarray, is_ours: np.ndarray, is_theirs: np.ndarray) -> float:
    """A special token may be another's match, but needs none itself."""
    if not (is_ours.any() and is_theirs.any()):
        return 0.0
    first, second = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (ours, theirs))
    cosines = first @ second.T
    precision, recall = cosines.max(axis=1)[is_ours].mean(), cosines.max(axis=0)[is_theirs].mean()
    return float(2 * precision * recall / (precision + recall))
