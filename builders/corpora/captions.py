"""Factual image captions, to be made humorous or romantic."""

from functools import partial

from stylegauge.builders.corpora import li_layout as li
from stylegauge.builders.corpora.protocol import NO_STYLE, Card, Corpus, Rows
from stylegauge.builders.corpora.source_files import SourceFiles
from stylegauge.cards.terms import Terms
from stylegauge.errors import UserError


def _rows(files: SourceFiles) -> Rows:
    lines = partial(files.lines, in_gbk="track，")
    whole_train, dev = li.read_split(lines, "train"), li.read_split(lines, "dev")
    # Both test files hold the same factual captions, so a line's two rows are one passage.
    test = [
        row._replace(label=NO_STYLE, chunk_id=f"sentiment.test:{row.chunk_id.partition(':')[2]}")
        for row in li.read_split(lines, "test", li.quoted_rewrites)
    ]
    if len({row.text for row in test}) > len(test) / 2:
        raise UserError(
            "sentiment.test.0 and sentiment.test.1 differ, so these are not the captions' files. "
            "Give --source Li et al.'s folder data/imagecaption."
        )
    tested = [text for row in test for text in (row.text, *row.references)]
    validation = li.without(dev, tested)
    train = li.without(whole_train, [*tested, *(row.text for row in validation)])
    from_train, from_validation = len(whole_train) - len(train), len(dev) - len(validation)
    return Rows(
        {"train": train, "validation": validation, "test": test},
        processing="Test sources are factual, which is neither style, so their `label` is -1. Each "
        "comes twice under one `chunk_id`, in the files' order: first all are to be made romantic, "
        "and then humorous. Only they have rewrites. Li et al.'s dev files hold those rewrites, "
        f"so {from_validation:,} rows were removed from validation. {from_train:,} rows were "
        "removed from train because their caption is in validation or test too.",
        counts={"removed_from_train": from_train, "removed_from_validation": from_validation},
    )


CAPTIONS = Corpus(
    title="Humorous and romantic image captions",
    styles=("humorous", "romantic"),
    terms=Terms(
        license="cc-by-sa-4.0",
        restriction=None,
        model_notice="The training text is the captions of Gan et al. (2017), as split by Li et "
        "al. (2018; CC BY-SA 4.0). That licence may apply to the weights.",
    ),
    sources=li.li_sources("imagecaption"),
    card=Card(
        about="Captions of photographs. Train and validation have humorous and romantic ones, and "
        "the test captions are factual ones that are to be rewritten in each style.",
        credit="The captions are by Gan et al. (2017), and the splits by Li et al. (2018): "
        f"CC BY-SA 4.0, from `{li.REPOSITORY}` on GitHub.",
        limits="A reference is another caption of the same photograph, so it may say other things "
        "than its source. A judge of two styles must call even a factual caption humorous or "
        "romantic, so copying the input scores 50% accuracy.",
    ),
    rows=_rows,
)
