"""Text and label with no alignment, for judges and for training transfer models."""

from pathlib import Path
from typing import Any

from datasets import ClassLabel, Features, Value

from stylegauge.builders.corpora.custom.corpus import Columns
from stylegauge.builders.corpora.custom.sources import read_corpus
from stylegauge.builders.corpora.custom.splitting import split_contents, with_distinct_ids
from stylegauge.builders.options import Options
from stylegauge.builders.screening import screen_labelled
from stylegauge.builders.writer import Config, dataset_folder, write_dataset
from stylegauge.core.errors import UserError
from stylegauge.core.progress import log


def build_labelled(
    source: Any, config: str | None, columns: Columns, options: Options, out: Path
) -> dict[str, Any]:
    with dataset_folder(out) as folder:
        corpus = read_corpus(source, config, columns, is_parallel=False)
        contents = with_distinct_ids([content for content in corpus.contents if any(content.texts)])
        texts = {s: [t for c in contents for t in c.texts[n]] for n, s in enumerate(corpus.styles)}
        if len(texts) < 2 or not all(texts.values()):
            present = ", ".join(style for style, own in texts.items() if own) or "none"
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
        splits, about_splits = split_contents(contents, options.grid.seed)
        if set(splits) == {"train"}:
            raise UserError(
                f"{len(contents)} rows are too few, or too much alike, to split. Give at least 10 "
                f"different ones."
            )
        rows = {
            name: [
                (text, label, c.id, *c.kept)
                for c in own
                for label, some in enumerate(c.texts)
                for text in some
            ]
            for name, own in splits.items()
        }
        features = {"text": Value("string"), "label": ClassLabel(names=list(corpus.styles))}
        features |= dict.fromkeys(["chunk_id", *corpus.kept], Value("string"))
        record = {
            "corpus": "labelled",
            **options.record(),
            "settings": {"seed": options.grid.seed},
            "styles": list(corpus.styles),
            "counts": {"dropped": left_out, "labels": {s: len(own) for s, own in texts.items()}},
            "splits": about_splits,
            "sources": corpus.sources,
            "screening": screen_labelled(texts),
        }
        return write_dataset(folder, [Config("labelled", Features(features), rows)], record)
