"""What the `results.json` of `shortcut` holds.

None also stands for what the release that stored a result did not yet measure.
"""

import re
from collections.abc import Iterable
from typing import Literal, TypedDict

from stylegauge.stats.detection import Detection
from stylegauge.stats.intervals import Estimate
from stylegauge.stats.remedies import Trial
from stylegauge.stats.topic_confounding import Description, TopicErrors
from stylegauge.stats.topic_reliance import Reliance

RemediesStatus = Literal["tried", "no_sign", "no_training_texts", "none_applies", "skipped"]
WordsStatus = Literal["searched", "no_sign", "no_model", "skipped"]

LEAST_ROWS = 10  # with fewer, the accuracy of a topic says little
_FOUND_NAME = re.compile(r"(\d+): \w.*")
_MOST_WORDS, _MOST_CHARACTERS = 4, 40


class ShortcutSettings(TypedDict):
    """`topic` and `id` name columns. Without `topic`, the topics were found."""

    topic: str | None
    id: str | None
    seed: int
    resamples: int
    model: str | None
    config: str | None
    test_config: str | None
    score: str | None
    topics_found: bool  # here, or by the dataset's builder


class LeftOut(TypedDict):
    """The numbers of given rows that were not tested."""

    in_training: int
    unscored: int
    no_text: int


class ShortcutData(TypedDict):
    """What identifies the table, without its text."""

    labels: list[str]
    hash: str
    left_out: LeftOut | None


class OtherColumn(TypedDict):
    """A column that could be a topic, with its number of values and the pull that it would give."""

    column: str
    values: int
    pull: Estimate | None
    is_followed: bool  # as the topic, it would give the verdict `shortcut`


class WorstTopic(TypedDict):
    """The topic with the lowest accuracy, and the label with the lowest accuracy in it."""

    topic: str
    rows: int
    accuracy: Estimate
    stands_out: bool  # it has an error, and enough rows to be named
    label: str
    label_rows: int
    label_accuracy: Estimate
    label_stands_out: bool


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
    """A row is flagged as `positive` where its score is beyond `threshold`, in every topic."""

    positive: str
    direction: Literal["high", "low"]
    threshold: float
    threshold_from: Literal["given", "false_positives"] | None
    threshold_predicts: bool | None  # it made the predictions, so they have no rates of their own
    unscored: int | None
    overall: Detection
    by_topic: list[TopicDetection]
    predictions: Rates | None


class Outcome(TypedDict):
    """How a set of predictions does on the held-out rows."""

    pull: Estimate | None
    accuracy: Estimate
    balanced_accuracy: Estimate


class ShortcutWord(TypedDict):
    """`in_topic` and `elsewhere` are the shares of other labels' texts that hold the word.

    `push` is its mean occlusion effect on the probability of the labels that its topic draws.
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
    in_excerpts: bool  # where the model gives only labels
    pull_left: Literal["all", "most", "little"] | None  # once masked; None if there may be no pull
    rows_reward_shortcut: bool  # masking lowers accuracy, but raises balanced accuracy


class Remedy(Outcome, Trial):
    """Its `gain` is in balanced accuracy."""


class ShortcutRemedies(TypedDict):
    """The classifiers that were trained on the user's rows, and the best of those that help."""

    status: RemediesStatus
    tried: dict[str, Remedy]
    recommended: str | None
    shortcut_remains: bool  # with the recommended one
    rows_reward_shortcut: bool  # it lowers accuracy, but raises balanced accuracy


class UnseenTopics(TypedDict):
    """A quick classifier's `accuracy`, cross-validated with whole topics held out.

    The `control` is trained on as many rows of each label, from all topics.
    """

    rows: int
    untested: int  # their label has too few rows in other topics
    accuracy: Estimate
    control: Estimate
    drop: Estimate
    chance: float  # the share of the commonest label


class ShortcutResults(Description, Reliance):
    """What `stylegauge.shortcut` returns."""

    kind: Literal["shortcut"]
    format: int
    versions: dict[str, str]
    settings: ShortcutSettings
    models: dict[str, str | None]
    warnings: list[dict[str, str | None]]
    data: ShortcutData
    topics: int  # their number
    clusterings: int | None  # how many ways of finding topics the verdict covers
    other_columns: list[OtherColumn] | None
    balanced_accuracy: Estimate | None  # with rows weighted so that topic and label are independent
    worst_topic: WorstTopic | None
    training: TrainingRows | None
    unseen_topics: UnseenTopics | None
    detector: DetectorResults | None
    words: ShortcutWords
    remedies: ShortcutRemedies


def shareable_names(topics: Iterable[str]) -> dict[str, str]:
    """A short name for each topic, in sorted order.

    results.json holds no corpus text, so a topic that was named by its words gets its number, and
    so does one whose name is as long as a prompt.
    """
    names = sorted(set(topics))
    are_found = all(map(_FOUND_NAME.fullmatch, names))
    if are_found and len(set(numbers := [f"#{n.partition(':')[0]}" for n in names])) == len(names):
        return dict(zip(names, numbers, strict=True))
    return {
        name: f"#{place}"
        if len(name) > _MOST_CHARACTERS or len(name.split()) > _MOST_WORDS or name.startswith("#")
        else name
        for place, name in enumerate(names, 1)
    }
