"""A labelled corpus with topics, from a column or found in its texts → its configs."""

from stylegauge.builders.corpora.custom.corpus import Content, UserCorpus
from stylegauge.builders.options import LabelledOptions
from stylegauge.builders.samplers.topic_configs import (
    cross_topic_splits,
    grid_configs,
    topic_config,
)
from stylegauge.builders.samplers.topic_grid import TopicRow
from stylegauge.builders.writer import Config
from stylegauge.cards.records import TopicsRecord
from stylegauge.errors import UserError
from stylegauge.progress import log
from stylegauge.text.escaping import printable
from stylegauge.text.found_topics import find_topics

_NO_CROSS_TOPIC = (
    "There is no `cross_topic` config: no topic can be held out that leaves every label in train "
    "and two labels in test."
)


def configs_by_topic(
    corpus: UserCorpus, splits: dict[str, list[Content]], options: LabelledOptions
) -> tuple[list[Config], TopicsRecord]:
    """`labelled`, the α configs and `cross_topic`. With --topic, it is the first kept column."""
    if options.topic and not corpus.kept:
        raise UserError(
            "--topic names a column, and these files are no table. Give --find-topics in its place."
        )
    skipped = bool(options.topic)
    kept = corpus.kept[skipped:]
    if "topic" in kept:
        raise UserError(
            "The dataset gets a column topic of its own. Give --topic topic to use yours, or "
            "rename that column to keep it."
        )
    topic_of = {} if options.topic else _found_topics(splits, options)
    rows = {
        name: [
            TopicRow(text, label, c.id, topic_of.get(text) or c.kept[0], c.kept[skipped:])
            for c in members
            for label, texts in enumerate(c.texts)
            for text in texts
        ]
        for name, members in splits.items()
    }
    configs, grids, notes = grid_configs(corpus.styles, rows, options.grid, kept)
    if crossed := cross_topic_splits(rows, options.grid.seed):
        configs.append(topic_config("cross_topic", corpus.styles, crossed[0], kept))
    else:
        notes.append(_NO_CROSS_TOPIC)
    if notes:
        log.warning(printable(" ".join(notes)))
    record: TopicsRecord = {
        "column": corpus.kept[0] if options.topic else None,
        "count": len({row.topic for members in rows.values() for row in members}),
        "grids": grids,
        "held_out": crossed[1] if crossed else [],
        "notes": notes,
    }
    return [topic_config("labelled", corpus.styles, rows, kept), *configs], record


def _found_topics(splits: dict[str, list[Content]], options: LabelledOptions) -> dict[str, str]:
    contents = [content for members in splits.values() for content in members]
    texts = [text for content in contents for versions in content.texts for text in versions]
    topics = find_topics(texts, options.topics, options.grid.seed, options.embed, is_alone=True)
    log.info(f"Found {len(set(topics.names))} topics in the texts")
    return dict(zip(texts, topics.names, strict=True))
