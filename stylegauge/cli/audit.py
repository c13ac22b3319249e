"""`stylegauge audit`."""

from typing import Annotated

import typer

import stylegauge
from stylegauge.cli.output import Json, OptionalOut, print_results
from stylegauge.trainers import flags
from stylegauge.trainers.flags import option, switch

Judge = Annotated[
    str | None,
    option("MODEL", "A classifier's folder or Hub id, or none. [default: an ngram of the dataset]"),
]
LabelMap = Annotated[list[str] | None, option("LABEL=STYLE", "Rename a judge's label; repeat it.")]
Baseline = Annotated[str | None, option("NAME", "Mark differences from this system.")]
Tokenize = Annotated[
    str, option("NAME", "sacrebleu's tokeniser: 13a, none, intl, char, zh… auto fits the script.")
]
Lowercase = Annotated[bool, switch("--lowercase", "BLEU and chrF ignore case.")]
Fluency = Annotated[bool, switch("--fluency", "Add perplexity, by default distilgpt2's.")]
FluencyModel = Annotated[str | None, option("MODEL", "A causal language model for it.")]


def audit(
    systems: Annotated[
        list[str],
        typer.Argument(
            metavar="[NAME=]PATH...",
            help="A run is a file of lines, a table, or a folder whose files are joined in name "
            "order. A name given several times, or a quoted glob, is several runs of one system.",
        ),
    ],
    dataset: Annotated[str | None, option("DATASET", flags.DatasetHelp)] = None,
    split: Annotated[str, option("NAME", "The dataset's split that was rewritten.")] = "test",
    sources: Annotated[
        str | None, option("FILE", "In place of a dataset: a source per line, or a table.")
    ] = None,
    reference: Annotated[list[str] | None, option("FILE", "A rewrite per line; repeat it.")] = None,
    to: Annotated[str | None, option("STYLE", "The target style of every source.")] = None,
    to_file: Annotated[str | None, option("FILE", "A target style per line.")] = None,
    column: Annotated[
        list[str] | None,
        option("ROLE=NAME", "A table's id, source, output, reference, target_style or score."),
    ] = None,
    by: Annotated[
        str | None, option("COLUMN", "Also give results per value of this column, and their mean.")
    ] = None,
    judge: Judge = None,
    label_map: LabelMap = None,
    baseline: Baseline = None,
    tokenize: Tokenize = "auto",
    lowercase: Lowercase = False,
    sentence_bleu: Annotated[
        bool, switch("--sentence-bleu", "Average sentence BLEU, not corpus BLEU.")
    ] = False,
    attack: Annotated[bool, switch("--attack", "Run the duplicate attack.")] = False,
    attack_batch: Annotated[
        int | None, option("N", "Rows that may borrow from each other. [default: all]")
    ] = None,
    attack_model: Annotated[str | None, option("MODEL", "The attacker's own classifier.")] = None,
    fluency: Fluency = False,
    fluency_model: FluencyModel = None,
    similarity: Annotated[
        bool, switch("--similarity", "Add embedding similarity to the source.")
    ] = False,
    similarity_model: Annotated[
        str | None, option("MODEL", "An encoder for it. [default: all-MiniLM-L6-v2]")
    ] = None,
    score: Annotated[
        list[str] | None, option("METRIC:NAME=PATH", "Your own score per line; repeat it.")
    ] = None,
    seed: Annotated[int, option("N", "For the resamples and the attack's order.")] = 0,
    trust_remote_code: flags.TrustRemoteCode = False,
    out: OptionalOut = None,
    as_json: Json = False,
) -> None:
    """Is a style transfer system better, or is it noise or gaming?"""
    options = {name: value for name, value in locals().items() if name != "as_json"}
    print_results(stylegauge.audit(**options), out, as_json)
