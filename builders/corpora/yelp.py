"""Yelp sentences for sentiment transfer, with human rewrites of the test set."""

from functools import partial

from stylegauge.builders.corpora import li_layout as li
from stylegauge.builders.corpora.protocol import Card, Corpus, Rows
from stylegauge.builders.corpora.source_files import GITHUB, SourceFiles
from stylegauge.cards.terms import YELP_TERMS

_LUO = f"{GITHUB}/luofuli/DualRL/f412d903de683cf00ca471a1e413f916911a811c/references/yelp"
_LI_TRAIN_ROWS = 443_259


def _rows(files: SourceFiles) -> Rows:
    lines = partial(files.lines, in_gbk="décor")
    # Luo et al.'s tokenised files, of which the first is Li et al.'s; or else Li et al.'s own.
    writers = [n for n in range(4) if files.has(f"reference{n}.0") or files.has(f"reference{n}.1")]

    def tokenised(lines: li.ReadLines, label: int, sources: list[str]) -> list[list[str]]:
        return [li.line_per_source(lines, f"reference{n}.{label}", sources) for n in writers]

    whole_train, validation = li.read_split(lines, "train"), li.read_split(lines, "dev")
    test = li.read_split(lines, "test", tokenised if writers else li.quoted_rewrites)
    train = li.without(whole_train, (row.text for row in validation + test))
    removed, is_tokenised = len(whole_train) - len(train), files.has("reference0.0")
    stand_in = (
        f"The training split is a stand-in of {len(whole_train):,} sentences ({len(train):,} "
        f"without those of validation and test), not Li et al.'s {_LI_TRAIN_ROWS:,}."
    )
    about_rewrites = (
        "So are the rewrites, which keep their writers' slips, such as backticks for apostrophes, "
        "so that scores match published ones."
        if is_tokenised
        else "The rewrites may not be: score with `--lowercase` and the default tokeniser."
    )
    return Rows(
        {"train": train, "validation": validation, "test": test},
        processing="Only test rows have rewrites. They keep the files' order, negative first, and "
        f"`chunk_id` is the file and line. {removed:,} rows were removed from train because their "
        "sentence is in validation or test too. The sentences are lower-cased and tokenised. "
        + about_rewrites,
        note=None if len(whole_train) == _LI_TRAIN_ROWS else stand_in,
        counts={"removed_from_train": removed, "tokenised_references": is_tokenised},
    )


YELP = Corpus(
    title="Yelp sentiment transfer with human rewrites",
    styles=("negative", "positive"),
    terms=YELP_TERMS,
    sources=li.li_sources("yelp", rewrites=False)
    | {f"reference{writer}.{label}": _LUO for writer in range(4) for label in (0, 1)},
    card=Card(
        about="Sentences from Yelp reviews, to be rewritten with the opposite sentiment and "
        "otherwise the same.",
        credit="- The splits and the first rewrites are by Li et al. (2018) and their crowd "
        f"workers: CC BY-SA 4.0, from `{li.REPOSITORY}` on GitHub.\n"
        "- The tokenised and further rewrites are from Luo et al. (2019): MIT, from "
        "`luofuli/DualRL`.",
        limits="Sentiment is partly content, so no rewrite keeps all of the meaning. Copying the "
        "input scores a high BLEU against these rewrites: report the floors of `stylegauge audit` "
        "beside any result.",
    ),
    rows=_rows,
)
