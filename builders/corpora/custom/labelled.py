"""Text and label with no alignment, for judges and for training transfer models."""

from dataclasses import replace
from pathlib import Path

from stylegauge.builders.corpora.custom.corpus import ColumnChoices, UserContent, UserCorpus
from stylegauge.builders.corpora.custom.sources import read_corpus
from stylegauge.builders.corpora.custom.splitting import split_contents, with_distinct_ids
from stylegauge.builders.options import LabelledOptions
from stylegauge.builders.samplers.topic_configs import (
    TopicRow,
    cross_topic_splits,
    grid_configs,
    topic_config,
)
from stylegauge.builders.screening import screen_labelled
from stylegauge.builders.writer import Config, dataset_folder, labelled_config, write_dataset
from stylegauge.cards.dataset import DatasetCard
from stylegauge.cards.records import DatasetManifest, DatasetRecord, TopicsRecord
from stylegauge.errors import UserError
from stylegauge.progress import log
from stylegauge.text.escaping import printable
from stylegauge.text.found_topics import find_topics

Row = tuple[str, int, str, *tuple[str, ...]]  # text, label, id, and the kept values

_CARD = DatasetCard("Text labelled by style", "labelled.md")

_NO_CROSS_TOPIC = (
    "There is no `cross_topic` config: no topic can be held out that leaves every label in train "
    "and two labels in test."
)


def build_labelled(options: LabelledOptions, columns: ColumnChoices, out: Path) -> DatasetManifest:
    seed = options.grid.seed
    with dataset_folder(out) as folder:
        columns = replace(columns, keeps_topics=not options.has_topics)
        corpus = read_corpus(options.path, options.config, columns, is_parallel=False)
        contents = with_distinct_ids([content for content in corpus.contents if any(content.texts)])
        texts = {s: [t for c in contents for t in c.texts[n]] for n, s in enumerate(corpus.styles)}
        if len(texts) < 2 or not all(texts.values()):
            present = ", ".join(style for style in texts if texts[style]) or "none"
            raise UserError(
                f"It needs text under each of two labels or more, and has it under: {present}. "
                f"Check --label and --text."
            )
        if left_out := len(corpus.contents) - len(contents):
            unpicked = min(corpus.unpicked, left_out)
            log.warning(
                f"Of {len(corpus.contents):,} rows, {left_out:,} are dropped: "
                f"{left_out - unpicked:,} have no text, and {unpicked:,} a label that --style "
                "leaves out."
            )
        splits, about_splits = split_contents(contents, seed)
        if set(splits) == {"train"}:
            raise UserError(
                f"{len(contents)} rows are too few, or too much alike, to split. Give at least 10 "
                f"different ones."
            )
        record: DatasetRecord = {
            "corpus": "labelled",
            "license": options.license,
            "language": options.languages,
            "settings": {"seed": seed},
            "styles": list(corpus.styles),
            "counts": {"dropped": left_out, "labels": {s: len(texts[s]) for s in texts}},
            "splits": about_splits,
            "sources": corpus.sources,
            "screening": screen_labelled(texts),
        }
        rows = {name: _rows(members) for name, members in splits.items()}
        if options.has_topics:
            options.grid.for_styles(corpus.styles)  # refuses a --k that is too large
            configs, record["topics"] = _configs_by_topic(corpus, rows, options)
            record["settings"] = options.recorded | {"topic": record["topics"]["column"]}
        else:
            configs = [labelled_config("labelled", corpus.styles, rows, corpus.kept)]
        return write_dataset(folder, configs, record, _CARD)


def _rows(contents: list[UserContent]) -> list[Row]:
    return [
        (text, label, content.id, *content.kept)
        for content in contents
        for label, texts in enumerate(content.texts)
        for text in texts
    ]


def _configs_by_topic(
    corpus: UserCorpus, splits: dict[str, list[Row]], options: LabelledOptions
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
            TopicRow(text, label, id_, topic_of.get(text) or values[0], tuple(values[skipped:]))
            for text, label, id_, *values in members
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


def _found_topics(splits: dict[str, list[Row]], options: LabelledOptions) -> dict[str, str]:
    texts = [row[0] for rows in splits.values() for row in rows]
    topics = find_topics(texts, options.topics, options.grid.seed, options.embed, is_alone=True)
    log.info(f"Found {len(set(topics.names))} topics in the texts")
    return dict(zip(texts, topics.names, strict=True))
