"""ParaDetox: toxic comments, each with up to three neutral rewrites."""

from typing import TYPE_CHECKING

from stylegauge.builders.corpora.protocol import Card, Corpus, Rows, TransferRow
from stylegauge.builders.corpora.source_files import GITHUB, SourceFiles
from stylegauge.cards.terms import Terms
from stylegauge.errors import UserError

if TYPE_CHECKING:
    from stylegauge.builders.corpora.custom.corpus import UserContent

_FILE = "paradetox.tsv"
_FOLDER = f"{GITHUB}/s-nlp/paradetox/d97b17d0813539cf05c74f9cdb5e66372704ca57/paradetox"
_COLUMNS = ("toxic", "neutral1", "neutral2", "neutral3")
_TOXIC, _NEUTRAL = 0, 1


def _comments(data: bytes) -> list["UserContent"]:
    from stylegauge.builders.corpora.custom.corpus import UserContent, tidied
    from stylegauge.files.tables.reading import parse_table

    table, comments = parse_table(data, _FILE, _COLUMNS), []
    columns = [table.texts(table.required(None, name)) for name in _COLUMNS]
    for row, cells in enumerate(zip(*columns, strict=True)):
        # A few cells have line breaks, which would shift a file of one text per line.
        toxic, *rewrites = (" ".join(cell.split()) for cell in cells)
        if not (toxic and any(rewrites)):
            raise UserError(f"{table.place(row)} lacks its comment or a rewrite. Restore it.")
        comments.append(UserContent(f"{_FILE}:{row + 1}", (tidied([toxic]), tidied(rewrites))))
    return comments


def _rows(files: SourceFiles) -> Rows:
    from stylegauge.builders.corpora.custom.splitting import split_contents

    by_split, _ = split_contents(files.read(_FILE, _comments), seed=0)
    splits = {
        name: [TransferRow(c.texts[0][0], _TOXIC, _NEUTRAL, [*c.texts[1]], c.id) for c in comments]
        for name, comments in by_split.items()
    }
    unchanged = sum(row.text in row.references for rows in splits.values() for row in rows)
    # Judges and unsupervised models learn from both styles.
    splits["train"] += [
        TransferRow(rewrites[0], _NEUTRAL, _TOXIC, [], row.chunk_id)
        for row in splits["train"]
        if (rewrites := [text for text in row.references if text != row.text])
    ]
    return Rows(
        splits,
        processing="The source has no splits. These are 80/10/10 by comment, and comments that "
        "share a text or a rewrite, apart from capitals and punctuation, stay together. So no text "
        "is in two splits, and figures are not comparable with those on the authors' own test set. "
        "Validation and test go from toxic to neutral only. Train also has a rewrite of each "
        "comment as a `neutral` row, without references. `chunk_id` is the comment's row in the "
        f"file. Line breaks became spaces. {unchanged:,} comments have a rewrite that is the "
        "comment itself, which stays among the references.",
        counts={"unchanged_rewrites": unchanged},
    )


PARADETOX = Corpus(
    title="ParaDetox: toxic comments with neutral rewrites",
    styles=("toxic", "neutral"),
    terms=Terms(
        license="cc0-1.0",
        restriction=None,
        model_notice="The training text is ParaDetox (Logacheva et al. 2022; CC0). It is "
        "offensive, and the model holds its words and may write them.",
    ),
    sources={_FILE: _FOLDER},
    card=Card(
        about="**This dataset holds offensive text.** It has toxic comments, to be rewritten so "
        "that they say the same without the offence.",
        credit="ParaDetox is by Logacheva et al. (2022) and their crowd workers: CC0, from "
        "`s-nlp/paradetox` on GitHub.",
        limits="The comments are lower-cased and tokenised and most rewrites are not, so a judge "
        "can tell them apart by typography. A rewrite may still be offensive in what it says.",
        tags=["not-for-all-audiences"],
    ),
    rows=_rows,
)
