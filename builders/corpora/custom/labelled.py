"""Text and label with no alignment, for judges and for training transfer models."""

from dataclasses import replace
from pathlib import Path

from datasets import ClassLabel, Features, Value

from stylegauge.builders.corpora.custom.by_topic import configs_by_topic
from stylegauge.builders.corpora.custom.corpus import ColumnChoices, Content, UserCorpus
from stylegauge.builders.corpora.custom.sources import read_corpus
from stylegauge.builders.corpora.custom.splitting import split_contents, with_distinct_ids
from stylegauge.builders.options import LabelledOptions
from stylegauge.builders.screening import screen_labelled
from stylegauge.builders.writer import Config, dataset_folder, write_dataset
from stylegauge.cards.dataset import DatasetCard
from stylegauge.cards.records import DatasetManifest, DatasetRecord
from stylegauge.errors import UserError
from stylegauge.progress import log

_CARD = DatasetCard("Text labelled by style", "labelled.md")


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
        if options.has_topics:
            options.grid.for_styles(corpus.styles)  # refuses a --k that is too large
            configs, record["topics"] = configs_by_topic(corpus, splits, options)
            record["settings"] = options.recorded | {"topic": record["topics"]["column"]}
        else:
            configs = [_config(corpus, splits)]
        return write_dataset(folder, configs, record, _CARD)


def _config(corpus: UserCorpus, splits: dict[str, list[Content]]) -> Config:
    rows = {
        name: [
            (text, label, content.id, *content.kept)
            for content in members
            for label, texts in enumerate(content.texts)
            for text in texts
        ]
        for name, members in splits.items()
    }
    features = {"text": Value("string"), "label": ClassLabel(names=list(corpus.styles))}
    features |= dict.fromkeys(["chunk_id", *corpus.kept], Value("string"))
    return Config("labelled", Features(features), rows)
