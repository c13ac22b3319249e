"""What a kind of style judge declares, and what every judge can then do."""

import math
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NotRequired, Protocol, Self, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from stylegauge.errors import UserError, as_user_error
from stylegauge.judges.labels import LabelMap, LabelReading, Scores, label_name

if TYPE_CHECKING:
    from stylegauge.builders.loading import Split


class JudgeData(Protocol):
    """What a judge needs to know of a test set."""

    @property
    def train(self) -> "Split | None": ...
    @property
    def targets(self) -> Sequence[str] | None: ...
    @property
    def source_styles(self) -> Sequence[str] | None: ...


def styles_in(task: JudgeData) -> set[str]:
    """The styles that a judge of this test set must be able to answer."""
    return {*(task.targets or []), *(task.source_styles or [])}


class JudgeDescription(TypedDict):
    """What the results record of a judge."""

    name: str
    hash: str | None
    settings: NotRequired[dict[str, object]]
    label_map: NotRequired[Mapping[str, str] | None]


Origin = Literal["examples", "references"]


class Response(TypedDict):
    """A trait, or the choice of words, with its share of what tells the two sides apart."""

    trait: str
    share: float
    effect: float  # Cohen's d, from the sources to the examples


class Learned(TypedDict):
    """What the judge has learned of one style, and how it does on texts that it has not seen."""

    origin: Origin
    examples: int
    recognised: int  # of the examples, each when it was held out
    auc: float
    p: float
    responds_to: list[Response]
    words_for: list[str]
    words_against: list[str]


class Judge:
    """Tells the style of a text. A subclass sets `name` and `labels`, and writes `score`."""

    name: str  # in the results, so with no local path
    labels: Sequence[str] | None  # its own names of the styles
    revision: str | None = None  # the commit or folder hash of its pretrained model
    multi_label = False  # whether each label has a probability of its own
    is_built_in = False  # its accuracy was measured when it was fitted, on English text
    is_graded = False  # its style is a matter of degree, as simplicity is
    has_middle = False  # it gives a text of neither style a probability near one half
    reads_case = False  # capitals are part of its style, whatever that is called
    learned: Mapping[str, Learned] = MappingProxyType(
        {}
    )  # by style, where it learned from examples

    def __init__(self, styles: Iterable[str], label_map: LabelMap = None) -> None:
        self.reading = LabelReading(self.labels, self.multi_label, styles, label_map)
        self._label_map = label_map
        self._known: dict[str, tuple[str, Scores]] = {}

    @classmethod
    def for_task(cls, task: JudgeData, label_map: LabelMap) -> Self:
        """How `--judge NAME` makes it. A judge that learns from `task.train` does so here."""
        return cls(styles_in(task), label_map)

    def score(self, texts: list[str]) -> ArrayLike:
        """[text, label]: the probability of each of `labels`."""
        raise NotImplementedError

    def keep_apart(self, texts: Iterable[tuple[str, int]]) -> None:
        """Each of these is to be judged without the examples of its fold, if it has learned any."""

    def full_gain(self, style: str) -> float | None:
        """How far a good rewrite raises the log odds, where that says more than where they end."""
        return None

    def kind_of_style(self, style: str) -> str | None:
        """Which kind `quality` is to take it for, where its name does not tell that."""
        return None

    @property
    def description(self) -> JudgeDescription:
        return {"name": self.name, "hash": None, "label_map": self._label_map}

    @property
    def styles(self) -> list[str] | None:
        """The user's names of all styles that it can answer. A function may not tell them."""
        labels = self.reading.labels
        return None if labels is None else list(dict.fromkeys(map(self.reading.style_of, labels)))

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's style. Runs and attack steps share most texts, so each is judged once."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            with as_user_error():
                self.classify(new)
        return np.array([self._known[text][0] for text in texts])

    def probabilities(
        self, texts: Sequence[str], styles: Sequence[str] | None = None
    ) -> np.ndarray:
        """[text, style], for `styles`: by default its own, or else the test set's, sorted."""
        self(texts)
        styles = styles or self.styles or self.reading.styles
        rows = (self._style_probabilities(self._known[text][1]) for text in texts)
        table = [[row.get(style, 0.0) for style in styles] for row in rows]
        return np.reshape(table, (len(texts), len(styles)))

    def classify(self, texts: Sequence[str]) -> list[str]:
        """Each text's style, from one call that gets exactly these texts."""
        rows = self._scores(list(texts))
        if len(rows) != len(texts):
            raise UserError(f"The judge gave {len(rows)} labels for {len(texts)} texts.")
        styles = self._styles_of(rows)
        self._known.update(zip(texts, zip(styles, rows, strict=True), strict=True))
        return styles

    def _scores(self, texts: list[str]) -> list[Scores]:
        rows = np.asarray(self.score(texts), float).tolist()
        return [as_scores(zip(self.labels or [], row, strict=True)) for row in rows]

    def _styles_of(self, rows: list[Scores]) -> list[str]:
        return [self.reading.style_of(self.reading.answer(scores)) for scores in rows]

    def _style_probabilities(self, scores: Scores) -> Scores:
        return self.reading.by_style(scores)


def as_scores(pairs: Iterable[tuple[Any, Any]]) -> Scores:
    """One text's (label, score) pairs, checked. A label without a score is certain."""
    scores: Scores = {}
    for label, score in pairs:
        name, number = label_name(label), 1.0 if score is None else score
        if not hasattr(number, "__float__") or math.isnan(number):
            raise UserError(f"The judge gave {name!r} the score {score!r}, which is no number.")
        scores[name] = max(float(number), scores.get(name, -math.inf))
    if not scores:
        raise UserError("The judge gave a text no label. Let it give every label's score.")
    return scores
