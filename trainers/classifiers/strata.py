"""The training rows in strata, by topic: what `adjusted` and --balance-topics compare within."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from stylegauge.builders.loading import Split
from stylegauge.errors import UserError
from stylegauge.progress import log

# A topic of fewer rows holds a single label by chance too often to learn from that.
_LEAST_PURE_ROWS = 5
_LEAST_CONTRASTS = 10


@dataclass(frozen=True)
class Strata:
    """`sizes` counts the rows, as [stratum, label]."""

    of_row: np.ndarray
    sizes: np.ndarray

    @property
    def label_shares(self) -> np.ndarray:
        """[row, label]: each label's share of the row's stratum."""
        return (self.sizes / self.sizes.sum(axis=1, keepdims=True))[self.of_row]


def _topics(train: Split, user: str) -> list[str]:
    """The topic of each row. `user` is the flag that needs them."""
    if "topic" not in train.columns:
        raise UserError(
            f"{user} needs the topic of each training row, and the train split has no topic "
            "column. Build the dataset with `stylegauge build labelled --topic COLUMN`."
        )
    for row, topic in enumerate(train.columns["topic"]):
        if topic is None:
            raise UserError(f"Row {row} of the train split has no topic, which {user} needs.")
    return list(map(str, train.columns["topic"]))


def shares_a_topic(train: Split) -> bool:
    """Whether some topic holds two labels, without which no adjustment is possible."""
    topics = train.columns.get("topic", ())
    return len(set(zip(topics, train.labels, strict=False))) > len(set(topics))


def stratify(train: Split, user: str) -> Strata:
    """A stratum per topic, but for the topics that would leave a label with nothing to learn."""
    labels = np.array(train.labels)
    topics = _numbered(np.array(_topics(train, user), dtype=object))
    sizes = _sizes(topics, labels)
    if not shares_a_topic(train):
        reason = "Every training row has a topic of its own"
        if len(sizes) < len(labels):
            reason = "No training topic holds two labels"
        log.warning(
            f"{reason}, so {user} cannot tell the label from the topic, and adjusts nothing. "
            "It needs topics that several labels share."
        )
        topics = np.zeros_like(topics)
        return Strata(topics, _sizes(topics, labels))
    if (sizes.sum(axis=1) - sizes.max(axis=1)).sum() < _LEAST_CONTRASTS:
        log.warning(
            f"Fewer than {_LEAST_CONTRASTS} training rows differ from the commonest label of their "
            f"topic, so {user} has little to learn from. Add rows on other labels' topics."
        )
    is_chance = (sizes.max(axis=1) == sizes.sum(axis=1)) & (sizes.sum(axis=1) < _LEAST_PURE_ROWS)
    strata = _connected(_numbered(np.where(is_chance[topics], -1, topics)), labels, train.styles)
    return Strata(strata, _sizes(strata, labels))


def _connected(topics: np.ndarray, labels: np.ndarray, styles: list[str]) -> np.ndarray:
    """Where groups of labels share no topic, only the topic tells them apart, and adjusting for it
    would erase that. So the strata are made to span the groups."""
    present = sparse.csr_array(_sizes(topics, labels))
    count, group_of_label = connected_components(present.T @ present)
    if count == 1:
        return topics
    group_size = np.bincount(group_of_label)[group_of_label]
    is_alone, apart = group_size == 1, styles[group_size.argmin()]
    log.warning(
        f"The labels fall into groups that share no training topic, such as that of {apart!r}. "
        "The topic can be adjusted for only within a group, and may still tell the groups apart."
    )
    groups, strata = group_of_label[labels], topics.copy()
    for group in range(count):  # the largest topics of all groups are one stratum, and so on
        members = _numbered(topics[groups == group])
        rank_by_size = np.argsort(np.argsort(-np.bincount(members), kind="stable"))
        strata[groups == group] = rank_by_size[members]
    others = np.sort(strata[~is_alone[labels]])
    for label in np.flatnonzero(is_alone):  # it is spread over the strata as the others are
        places = np.linspace(0, len(others) - 1, (labels == label).sum(), dtype=int)
        strata[labels == label] = others[places]
    return _numbered(strata)


def _numbered(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _sizes(strata: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sizes = np.zeros((strata.max() + 1, labels.max() + 1))
    np.add.at(sizes, (strata, labels), 1)
    return sizes
