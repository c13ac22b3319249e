"""Content preservation, as Tian et al.'s noun distance (2018) with a charge for lost nouns."""

import math
import re
from importlib import metadata

import numpy as np

from stylegauge.arguments import PathLike
from stylegauge.inference.tagging import noun_flags
from stylegauge.metrics.protocol import Metric, Rewrites
from stylegauge.metrics.similarity import Similarity
from stylegauge.text.language import ENGLISH
from stylegauge.text.normalisation import normalised

_LOST = math.sqrt(2)  # the distance between two unit vectors that have nothing in common
_TOKEN = re.compile(r"<\w+>|\w+(?:'\w+)*|\S")


class NounDistance(Metric):
    """How far an output's nouns are from its source's, over sources with nouns; lower is better.

    It follows Tian et al. (2018). With n nouns in the source and m in the output, the min(n, m)
    smallest distances between their unit vectors are added up, with √2 for each missing noun. The
    sum is divided by n, and multiplied by 1 + |n − m| / n. Their code lets a noun be dropped for
    free, and has another tagger and other vectors, so its values cannot be compared with these.

    It is for English, and its tagger takes most unknown words for nouns. Where nouns carry the
    style, as insults do, a good rewrite is charged for removing them. It has not been compared with
    people's ratings.
    """

    name, label = "noun_distance", "noun distance"
    bounds, higher_is_better = (0.0, math.inf), False
    default_model = Similarity.default_model
    rewards_copying = True
    known_languages = ENGLISH  # its lexicon is, and it takes most foreign words for nouns

    def load(self, model: PathLike, trust_remote_code: bool) -> None:
        from stylegauge.inference.sentence_encoder import SentenceEncoder

        self._encoder = SentenceEncoder(model, trust_remote_code)
        self.model_name = self._encoder.name

    def score(self, rewrites: Rewrites) -> np.ndarray:
        of_sources = [_nouns(source) for source in rewrites.sources]
        of_outputs = [list(map(_nouns, run, of_sources)) for run in rewrites.runs]
        nouns = sorted({noun for run in (of_sources, *of_outputs) for row in run for noun in row})
        vectors = self._encoder.embed(nouns)
        place = {noun: number for number, noun in enumerate(nouns)}

        def distance(*sides: frozenset[str]) -> float:
            return _distance(*(vectors[[place[noun] for noun in side]] for side in sides))

        return np.array([list(map(distance, of_sources, run)) for run in of_outputs])

    def signature(self, rewrites: Rewrites) -> str:
        return f"vectors:{self.model_name}|lexicon:textblob-{metadata.version('textblob')}"


def _nouns(text: str, of_source: frozenset[str] = frozenset()) -> frozenset[str]:
    """A noun of the source counts wherever it stands, so that a slip of the tagger loses none."""
    words = [token.removesuffix("'s") for token in _TOKEN.findall(normalised(text))]
    tagged = zip(words, noun_flags([words])[0], strict=True)
    return frozenset(word for word, is_noun in tagged if is_noun or word in of_source)


def _distance(source: np.ndarray, output: np.ndarray) -> float:
    """Each is [noun, dimension]. The source alone decides whether a row is left out."""
    n, m = len(source), len(output)
    if not n:
        return math.nan
    distances = np.array([np.linalg.norm(output - noun, axis=1) for noun in source])
    closest = np.sort(distances, axis=None)[: min(n, m)]
    return float(closest.sum() + _LOST * max(n - m, 0)) / n * (1 + abs(n - m) / n)
