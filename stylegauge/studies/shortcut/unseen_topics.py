"""How much of a quick classifier's accuracy is left on topics that its training did not have."""

from collections.abc import Iterator

import numpy as np

from stylegauge.builders.loading import Split
from stylegauge.progress import log
from stylegauge.stats.intervals import clustered_share, interval
from stylegauge.stats.topic_confounding import MIN_ROWS, CodedRows, coded
from stylegauge.stats.topic_reliance import are_tied
from stylegauge.studies.shortcut.inputs import HeldOut, Inputs
from stylegauge.studies.shortcut.results import UnseenTopics
from stylegauge.trainers.classifiers.choice import choose_learner
from stylegauge.trainers.classifiers.protocol import Learner, Training

_FOLDS = 3
_MOST_ROWS = 5_000
_LEAST_TO_LEARN = 5  # training rows of a label, without which its rows are not tested


def measure_unseen_topics(model: str, inputs: Inputs, seed: int) -> UnseenTopics | None:
    """Cross-validate by topic over the training and held-out rows together.

    Holding topics out also takes rows from the labels that are at home there. So a control has as
    many rows of each label, drawn from all topics. None where topic and label are not tied, or
    where too few rows have a label that other topics teach.
    """
    held_out, train = inputs.held_out, inputs.train
    if train is None or not train.topics:
        return None
    generator = np.random.default_rng(seed)
    pooled = zip(
        held_out.texts + train.texts,
        held_out.labels + train.labels,
        held_out.topics + train.topics,
        _contents(held_out, inputs.id_column) + _contents(train, inputs.id_column),
        strict=True,
    )
    distinct = sorted({row[0]: row for row in pooled}.values())
    sample = [distinct[row] for row in generator.permutation(len(distinct))[:_MOST_ROWS]]
    texts, named_labels, named_topics, contents = map(list, zip(*sample, strict=True))
    styles = sorted(set(named_labels))
    labels, topics = coded(named_labels, styles), coded(named_topics, sorted(set(named_topics)))
    # Numbered in the rows' order, so that ids which only count the rows change no random draw.
    rows = CodedRows(topics, labels, labels, coded(contents, list(dict.fromkeys(contents))))
    if not are_tied([rows], generator, inputs.are_topics_found):
        return None
    log.info(f"Topic and label are tied, so {model} is cross-validated by topic")
    data = Split(texts, labels.tolist(), styles, {"topic": named_topics})
    learner = choose_learner(model, "cpu", {}, trust_remote_code=False)
    learner.expect(texts)
    unseen, seen = np.full((2, len(labels)), np.nan)
    for outside, tested in _folds(rows, generator):
        unseen[tested] = _hits(learner, data, outside, tested)
        by_content = np.argsort(generator.permutation(len(labels))[rows.groups[tested]])
        for half in np.array_split(tested[by_content], 2):
            control = _as_many_of_each(rows, outside, half, generator)
            seen[half] = _hits(learner, data, control, half)
    counted = np.flatnonzero(~np.isnan(unseen))
    if len(counted) < MIN_ROWS or len(np.unique(labels[counted])) < 2:
        return None
    drops = seen[counted] - unseen[counted]
    # A label's rows in one topic succeed or fail together.
    cells = np.unique((topics * len(styles) + labels)[counted], return_inverse=True)[1]
    spread = (np.bincount(cells, drops - drops.mean()) ** 2).sum() * (1 + 1 / cells.max())
    return {
        "rows": len(counted),
        "untested": len(labels) - len(counted),
        "accuracy": clustered_share(unseen[counted], cells),
        "control": clustered_share(seen[counted], cells),
        "drop": interval(
            float(drops.mean()), float(np.sqrt(spread)) / len(counted), int(cells.max()), (-1, 1)
        ),
        "chance": float(np.bincount(labels[counted]).max() / len(counted)),
    }


def _contents(sample: HeldOut, id_column: str | None) -> list[str]:
    """Rows of one content, such as a passage in two styles, are never on both sides of a split."""
    has_ids = id_column is not None and id_column in sample.table.columns
    return sample.table.names(str(id_column)) if has_ids else sample.texts


def _folds(
    rows: CodedRows, generator: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows outside a share of the topics, and those inside whose label the others teach."""
    folds = (generator.permutation(rows.topics.max() + 1) % _FOLDS)[rows.topics]
    for fold in range(_FOLDS):
        outside = ~np.isin(rows.groups, rows.groups[folds == fold])
        taught = np.bincount(rows.labels[outside], minlength=rows.labels.max() + 1)
        is_taught = taught >= _LEAST_TO_LEARN
        tested = np.flatnonzero((folds == fold) & is_taught[rows.labels])
        if is_taught.sum() > 1 and len(tested) > 1:
            yield np.flatnonzero(outside & is_taught[rows.labels]), tested


def _as_many_of_each(
    rows: CodedRows, like: np.ndarray, without: np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """Random rows that share no content with `without`, as many of each label as `like` has."""
    labels = rows.labels
    free = generator.permutation(np.flatnonzero(~np.isin(rows.groups, rows.groups[without])))
    sizes = np.bincount(labels[like])
    return np.concatenate([free[labels[free] == label][:n] for label, n in enumerate(sizes)])


def _hits(learner: Learner, data: Split, training: np.ndarray, tested: np.ndarray) -> np.ndarray:
    train, labels = data.take(training.tolist()), np.array(data.labels)
    present, numbers = np.unique(labels[training], return_inverse=True)
    train = Split(train.texts, numbers.tolist(), [data.styles[n] for n in present], train.columns)
    classifier = learner.fit(Training.quick(train))
    said = classifier.predict([data.texts[row] for row in tested])
    return present[np.asarray(said)] == labels[tested]
