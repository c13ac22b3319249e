"""Sentences of Amazon reviews for sentiment transfer, with a human rewrite of each test one."""

from functools import partial

from stylegauge.builders.corpora import li_layout as li
from stylegauge.builders.corpora.protocol import Card, Corpus, Rows
from stylegauge.builders.corpora.source_files import SourceFiles
from stylegauge.cards.terms import Terms


def _rows(files: SourceFiles) -> Rows:
    validation = li.read_split(files.lines, "dev")
    # The reference files list the test sentences in another order.
    test = li.read_split(files.lines, "test", partial(li.quoted_rewrites, any_order=True))
    has_train = files.has("sentiment.train.0") or files.has("sentiment.train.1")
    if has_train:
        whole_train = li.read_split(files.lines, "train")
    else:
        whole_train, validation = [r for n, r in enumerate(validation) if n % 10], validation[::10]
    train = li.without(whole_train, (row.text for row in validation + test))
    removed = len(whole_train) - len(train)
    stand_in = (
        f"The training split is a stand-in of {len(train):,} sentences from Li et al.'s dev files, "
        f"as their train files were not given. Only {len(validation):,} remain for validation."
    )
    return Rows(
        {"train": train, "validation": validation, "test": test},
        processing="Only test rows have rewrites. They keep the order of `sentiment.test.*`, "
        f"negative first, and `chunk_id` is the file and line. {removed:,} rows were removed from "
        "train because their sentence is in validation or test too. The sentences are lower-cased "
        "and tokenised, with `num_num` for a number and a space for an apostrophe. The rewrites "
        "are as people typed them: score with `--lowercase` and the default tokeniser.",
        note=None if has_train else stand_in,
        counts={"removed_from_train": removed},
    )


AMAZON = Corpus(
    title="Amazon sentiment transfer with human rewrites",
    styles=("negative", "positive"),
    terms=Terms(
        license="cc-by-sa-4.0",
        restriction="Amazon's terms may restrict redistribution of its reviews",
        model_notice="The training text is from Amazon's reviews, as split by Li et al. (2018; "
        "CC BY-SA 4.0). That licence and Amazon's terms may apply to the weights.",
    ),
    sources=li.li_sources("amazon"),
    card=Card(
        about="Sentences from reviews of products on Amazon, to be rewritten with the opposite "
        "sentiment and otherwise the same.",
        credit="The splits and the rewrites are by Li et al. (2018) and their crowd workers: "
        f"CC BY-SA 4.0, from `{li.REPOSITORY}` on GitHub. He and McAuley (2016) collected the "
        "reviews.",
        limits="Many sentences show no sentiment by themselves, and the kind of product can give a "
        "label away. Expect a weak judge, and report the floors of `stylegauge audit` beside any "
        "result.",
    ),
    rows=_rows,
)
