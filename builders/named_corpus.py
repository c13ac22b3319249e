"""A named corpus → its dataset."""

from pathlib import Path

from stylegauge.builders.corpora import CORPORA
from stylegauge.builders.corpora.source_files import SourceFiles
from stylegauge.builders.samplers.overlap import SPLITS
from stylegauge.builders.screening import screen_labelled
from stylegauge.builders.writer import dataset_folder, transfer_config, write_dataset
from stylegauge.cards.dataset import DatasetCard
from stylegauge.cards.records import DatasetManifest, DatasetRecord
from stylegauge.errors import UserError


def build_corpus(name: str, source: Path | None, out: Path) -> DatasetManifest:
    """Without a `source`, its files are downloaded."""
    corpus = CORPORA[name]
    with dataset_folder(out) as folder:
        files = SourceFiles(corpus.sources, source)
        rows = corpus.rows(files)
        if empty := [split for split in SPLITS if not rows.splits.get(split)]:
            raise UserError(
                f"No text is left for the {empty[0]} split: there are too few, or all are in "
                "another split too. Check that the files are whole."
            )
        train_texts = {
            style: [row.text for row in rows.splits["train"] if row.label == label]
            for label, style in enumerate(corpus.styles)
        }
        references = max(len(row.references) for row in rows.splits["test"])
        record: DatasetRecord = {
            "corpus": name,
            "source": "folder" if source else "download",
            "license": corpus.terms["license"],
            "terms": corpus.terms,
            "language": list(corpus.languages),
            "styles": list(corpus.styles),
            "note": rows.note,
            "counts": {**rows.counts, "references": references},
            "sources": files.hashes,
            "screening": screen_labelled(train_texts),
        }
        text = corpus.card._asdict() | {"processing": rows.processing}
        card = DatasetCard(corpus.title, "corpus.md", text, corpus.card.tags)
        return write_dataset(folder, [transfer_config(corpus.styles, rows.splits)], record, card)
