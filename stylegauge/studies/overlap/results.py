"""What the `results.json` of an overlap study holds."""

from typing import Literal, NotRequired, TypedDict

from stylegauge.stats.cross_overlap import Analysis
from stylegauge.stats.geometry import Geometry
from stylegauge.stats.intervals import Estimate, Score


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


class RobustTrial(TypedDict):
    """The shifted accuracy of `--model robust`, and its gain over the studied model."""

    accuracy: Estimate
    gain: Estimate


class RemedyTrial(RobustTrial):
    """Another classifier's accuracy and gain, and whether that gain is beyond chance."""

    helps: bool


class Remedies(TypedDict):
    """The classifiers that were trained at `train_alpha`, and tested at the highest α."""

    train_alpha: float
    studied_accuracy: float
    trials: dict[str, RemedyTrial]
    recommended: str | None


class Topics(TypedDict):
    """Of a dataset whose α is that of topics. `training_alpha` is the user's own train split's."""

    are_found: bool
    count: int
    training_alpha: float
    lowest_alpha: float
    highest_alpha: float


def is_confounded(topics: Topics, highest: float) -> bool:
    """Whether the user's own training data lies clearly below the `highest` α that was studied."""
    return topics["training_alpha"] < highest - 0.05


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
    robust: RobustTrial | None
    remedies: NotRequired[Remedies | None]
    folds: NotRequired[int | None]  # where the measures are cross-validated
    topics: NotRequired[Topics | None]
    left_out: NotRequired[int]  # test rows whose text is a training text, over all α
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
    models: NotRequired[dict[str, str | None]]
    warnings: NotRequired[list[dict[str, str | None]]]
