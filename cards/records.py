"""What a dataset's manifest records, which its card and later commands read."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NotRequired, TypedDict

from stylegauge.cards.terms import Terms

if TYPE_CHECKING:
    from stylegauge.stats.intervals import Estimate


class Cue(TypedDict):
    """How well a few marks or words tell one style from the rest, and which they are."""

    accuracy: float
    cues: list[str]


class AlikeStyles(TypedDict):
    """Two styles, and the share of their texts that are nearly the same."""

    styles: list[str]
    share: float


class Screening(TypedDict):
    """The screens of a corpus. `give_away` is by style, and then "typography" or "tokens"."""

    coverage: Mapping[str, float] | None
    give_away: dict[str, dict[str, Cue]]
    near_copies: list[AlikeStyles]
    warnings: list[str]


class ShortcutStrength(TypedDict):
    """How well the subject alone gives the style at α = 0."""

    accuracy: "Estimate"
    is_weak: bool


class SplitOrigin(TypedDict):
    """The splits that the source had, and how many texts were both in train and held out."""

    given: list[str]
    leaked: int  # held-out rows with a training text, of which a build leaves none
    dropped: int  # train rows with a held-out text


class TopicGridRecord(TypedDict):
    """The α configs of one k: each label's home topics, and the range that α can take."""

    homes: dict[str, list[str]]
    lowest_alpha: float
    highest_alpha: float
    training_alpha: NotRequired[float]  # of these labels in the user's own train split


class TopicsRecord(TypedDict):
    """The topics of a labelled corpus. `column` is None where they were found by clustering."""

    column: str | None
    count: int
    grids: dict[str, TopicGridRecord]  # by k
    held_out: list[str]  # by `cross_topic`
    notes: list[str]  # what could not be built, and why


class DatasetRecord(TypedDict):
    """What a builder says of its dataset."""

    corpus: str
    license: str | None
    language: list[str]
    styles: list[str]
    counts: Mapping[str, object]
    sources: Mapping[str, object]
    screening: Screening
    terms: NotRequired[Terms]
    source: NotRequired[str]
    settings: NotRequired[Mapping[str, object]]
    note: NotRequired[str | None]
    shortcut: NotRequired[dict[str, ShortcutStrength | None]]  # by k
    splits: NotRequired[SplitOrigin]
    use_of_texts: NotRequired[str]
    topics: NotRequired[TopicsRecord]


class ConfigRecord(TypedDict):
    """One config. `rows`, `measured_alpha` and `files` are by split."""

    labels: list[str] | None
    rows: dict[str, int]
    content_hash: str
    measured_alpha: NotRequired[dict[str, float]]
    files: NotRequired[dict[str, list[str]]]  # once they are written


class WrittenRecord(DatasetRecord):
    """A builder's record with what the writer adds."""

    stylegauge: str
    fingerprint: str
    configs: dict[str, ConfigRecord]


class DatasetManifest(WrittenRecord):
    """A dataset's stylegauge.json. `files` has the hash of each."""

    kind: str
    format: int
    files: dict[str, str]
