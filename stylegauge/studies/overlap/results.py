"""What the `results.json` of an overlap study holds."""

from typing import Literal, NotRequired, TypedDict

from stylegauge.cards.terms import Terms
from stylegauge.stats.cross_overlap import Analysis
from stylegauge.stats.geometry import Geometry
from stylegauge.stats.intervals import Estimate, Score
from stylegauge.stats.remedies import Trial


class DatasetDescription(TypedDict):
    """What identifies the data. Most of it is None for a dataset that others built."""

    name: str
    hub_id: str | None
    chunks: int | None
    corpus: str | None
    source: object
    settings: dict[str, object] | None
    note: str | None
    license: str | None
    language: object
    terms: NotRequired[Terms]
    hash: str


class Published(TypedDict):
    """The paper's matrix, and Pearson's correlation of ours with it."""

    model: str
    accuracy: list[list[float]]
    hoa: float
    correlation: float | None
    note: str | None


class DataShortcut(TypedDict):
    """How well the subject alone names the style at α = 0."""

    accuracy: Estimate
    is_weak: bool


class RemedyTrial(Trial):
    """Another classifier's accuracy at the highest α, and its gain there."""

    accuracy: Estimate


class OverlapRemedies(TypedDict):
    """The classifiers that were trained at `train_alpha`, and tested at the highest α."""

    train_alpha: float
    studied_accuracy: float
    trials: dict[str, RemedyTrial]
    recommended: str | None
    overlap_helps: bool  # the studied model does clearly better when trained at the highest α


class Topics(TypedDict):
    """Of a dataset whose α is that of topics. `training_alpha` is the user's own train split's."""

    are_found: bool
    count: int
    training_alpha: float
    lowest_alpha: float
    highest_alpha: float
    is_confounded: bool  # that split lies clearly below the highest α that was studied
    nearest_alpha: float  # to that split's, of those below the highest


class Retrieval(TypedDict):
    """The probe's top-1 retrieval for one pair of styles."""

    styles: list[str]
    accuracy: list[list[float]]  # [seed][α]
    by_epoch: list[list[list[float]]]  # [seed][α][epoch]
    fall: Score  # from the lowest α to the highest


class ProbeSummary(TypedDict):
    """Retrieval for a pair of styles that the classifier was trained on, and for another pair."""

    chance: float
    epochs: list[int]
    seen: Retrieval
    unseen: Retrieval | None
    note: str | None


class ResultsForK(Analysis):
    """The results for one number of styles. `probe` and `geometry` come with `--probe`."""

    styles: list[str]
    published: Published | None
    data_shortcut: DataShortcut | None
    remedies: OverlapRemedies | None
    folds: int | None  # where the measures are cross-validated
    topics: Topics | None
    left_out: int | None  # test rows whose text is a training text, over all α
    probe: NotRequired[ProbeSummary]
    geometry: NotRequired[list[list[Geometry | None]]]  # [seed][α]


class OverlapResults(TypedDict):
    """What `stylegauge.overlap` returns."""

    kind: Literal["overlap"]
    format: int
    versions: dict[str, str]
    model: str
    settings: dict[str, object]
    seeds: list[int]
    resamples: int
    dataset: DatasetDescription
    k: dict[str, ResultsForK]
    models: dict[str, str | None]
    warnings: list[dict[str, str | None]]
