"""What the `results.json` of `shortcut` holds."""

from typing import Literal, NotRequired, TypedDict

from stylegauge.stats.intervals import Estimate
from stylegauge.stats.topic_confounding import Description
from stylegauge.stats.topic_errors import TopicErrors
from stylegauge.stats.topic_reliance import Finding
from stylegauge.stats.topic_scores import Detection

WordsStatus = Literal["searched", "no_sign", "no_model", "skipped"]

LEAST_ROWS = 10  # with fewer, the accuracy of a topic says little


class ShortcutSettings(TypedDict):
    """`topic` and `id` name columns. Without `topic`, the topics were found."""

    topic: str | None
    id: str | None
    seed: int
    resamples: int
    model: NotRequired[str | None]
    config: NotRequired[str | None]
    test_config: NotRequired[str | None]
    score: NotRequired[str | None]
    topics_found: NotRequired[bool]  # here, or by the dataset's builder


class LeftOut(TypedDict):
    """The numbers of given rows that were not tested."""

    in_training: int
    unscored: int
    no_text: int


class ShortcutData(TypedDict):
    """What identifies the table, without its text."""

    labels: list[str]
    hash: str
    left_out: NotRequired[LeftOut]


class OtherColumn(TypedDict):
    """A column that could be a topic, with its number of values and the pull that it would give."""

    column: str
    values: int
    pull: Estimate | None


class WorstTopic(TypedDict):
    """The topic with the lowest accuracy, and the label with the lowest accuracy in it."""

    topic: str
    rows: int
    accuracy: Estimate
    label: str
    label_rows: int
    label_accuracy: Estimate


class TrainingRows(TypedDict):
    """`errors` is None where training tied none of the held-out topics to a label."""

    rows: int
    alpha: float
    shared_topics: int
    errors: TopicErrors | None


class TopicDetection(Detection):
    """A detector's measures in one topic."""

    topic: str


class Rates(TypedDict):
    """How often the predictions themselves name the detected label."""

    false_positive_rate: Estimate
    true_positive_rate: Estimate


class DetectorResults(TypedDict):
    """A row is flagged as `positive` where its score is beyond `threshold`, in every topic.

    `predictions` is None where the threshold made the predictions.
    """

    positive: str
    direction: NotRequired[Literal["high", "low"]]
    threshold: float
    threshold_from: NotRequired[Literal["given", "false_positives"]]
    unscored: NotRequired[int]
    overall: Detection
    by_topic: list[TopicDetection]
    predictions: NotRequired[Rates | None]


class Outcome(TypedDict):
    """How a set of predictions does on the held-out rows."""

    pull: Estimate | None
    accuracy: Estimate
    balanced_accuracy: Estimate


class ShortcutWord(TypedDict):
    """`in_topic` and `elsewhere` are the shares of other labels' texts that hold the word.

    `push` is how much it raises the probability of the labels that its topic draws.
    """

    word: str
    topic: str
    label: str
    in_topic: float
    elsewhere: float
    push: float


class ShortcutWords(TypedDict):
    """`masked` is the model's outcome with the `named` words deleted from the held-out texts."""

    status: WordsStatus
    named: list[ShortcutWord]
    screened: int
    calls: int
    masked: Outcome | None
    in_excerpts: NotRequired[bool]  # where the model gives only labels


class Remedy(Outcome):
    """`gain` is in balanced accuracy, over the tested model, and `p` allows for trying several."""

    gain: Estimate
    p: float
    helps: bool


class Remedies(TypedDict):
    """The classifiers that were trained on the user's rows, and the best of those that help."""

    status: Literal["tried", "no_sign", "no_training_texts", "none_applies", "skipped"]
    tried: dict[str, Remedy]
    recommended: str | None


class ShortcutResults(Description, Finding):
    """What `stylegauge.shortcut` returns. The first release's results lack the optional keys."""

    kind: Literal["shortcut"]
    format: int
    versions: dict[str, str]
    settings: ShortcutSettings
    models: NotRequired[dict[str, str | None]]
    warnings: NotRequired[list[dict[str, str | None]]]
    data: ShortcutData
    topics: int
    clusterings: NotRequired[int]
    other_columns: NotRequired[list[OtherColumn]]
    balanced_accuracy: NotRequired[Estimate]
    worst_topic: NotRequired[WorstTopic]
    training: NotRequired[TrainingRows | None]
    detector: NotRequired[DetectorResults | None]
    words: NotRequired[ShortcutWords]
    remedies: NotRequired[Remedies]
