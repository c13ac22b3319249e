"""`stylegauge build`."""

from typing import Annotated, Any

import typer

import stylegauge
from stylegauge.core.escaping import printable
from stylegauge.reports.numbers import counted
from stylegauge.trainers import flags
from stylegauge.trainers.flags import option

app = flags.new_app(help="Build a dataset.", no_args_is_help=True)

Alphas = Annotated[
    list[str] | None,
    typer.Option(metavar="A", help="An overlap from 0 to 1; repeat it. [default: 0, 0.2, … 1]"),
]
Ks = Annotated[
    list[int] | None, typer.Option(help="A number of styles; repeat it. [default: 2 to at most 5]")
]
Order = Annotated[
    str,
    typer.Option(metavar="given|subject|shuffled", help="Which chunks go together in one style."),
]
Seed = Annotated[int, typer.Option(help="For the split and the shared chunks.")]
Source = Annotated[
    str, typer.Argument(help="A table, a folder of tables or line files, or a Hub id.")
]
Styles = Annotated[
    list[str] | None,
    option("NAME[=COLUMN,...]", "A style, with its columns, labels or files; repeat it, in order."),
]
Id = Annotated[str | None, option("COLUMN", "Rows with one value here have the same content.")]
Text = Annotated[str | None, option("COLUMN", "The text, in a table with a row per text.")]
Label = Annotated[str | None, option("COLUMN", "The style, in a table with a row per text.")]
Keep = Annotated[list[str] | None, option("COLUMN", "Keep it, as for `audit --by`; repeat it.")]
Config = Annotated[str | None, option("NAME", "The config of a dataset on the Hub.")]
EmbeddingModel = Annotated[str | None, option("MODEL", "An encoder that finds the subjects.")]
Languages = Annotated[list[str] | None, option("CODE", "For the card, such as en; repeat it.")]
Licence = Annotated[str | None, option("ID", "For the card, such as cc-by-4.0.")]


def _print_summary(manifest: dict[str, Any], out: str) -> None:
    configs = counted(len(manifest["configs"]), "config")
    print(printable(f"Dataset: {out} ({configs} of {', '.join(manifest['styles'])})"))
    if note := manifest.get("note"):
        print(note)


@app.command()
def bible(
    out: flags.Out,
    source: Annotated[
        str, typer.Option(metavar="builtin|ebible|PATH", help="Where the translations come from.")
    ] = "builtin",
    alpha: Alphas = None,
    k: Ks = None,
    order: Order = "given",
    seed: Seed = 0,
    normalise: Annotated[bool, typer.Option(help="Unify quotes, dashes and ligatures.")] = True,
    style: Annotated[
        list[str] | None, option("NAME[=FILE]", "A translation to use; repeat it, in order.")
    ] = None,
    embedding_model: EmbeddingModel = None,
    language: Languages = None,
    license: Licence = None,
) -> None:
    """Parallel Bibles, with a config for each overlap α and number of styles k."""
    _print_summary(stylegauge.build_bible(**locals()), out)


@app.command()
def parallel(
    path: Source,
    out: flags.Out,
    style: Styles = None,
    id: Id = None,
    text: Text = None,
    label: Label = None,
    topic: Annotated[str | None, option("COLUMN", "The subject of each row, to order by.")] = None,
    keep: Keep = None,
    to: Annotated[str | None, option("STYLE", "Test transfer into this style only.")] = None,
    config: Config = None,
    alpha: Alphas = None,
    k: Ks = None,
    order: Order = "subject",
    seed: Seed = 0,
    embedding_model: EmbeddingModel = None,
    language: Languages = None,
    license: Licence = None,
) -> None:
    """Your own parallel text, for the overlap study and for transfer."""
    _print_summary(stylegauge.build_parallel(**locals()), out)


@app.command()
def labelled(
    path: Source,
    out: flags.Out,
    text: Text = None,
    label: Label = None,
    style: Styles = None,
    id: Id = None,
    keep: Keep = None,
    config: Config = None,
    seed: Annotated[int, typer.Option(help="For the split.")] = 0,
    language: Languages = None,
    license: Licence = None,
) -> None:
    """Your own text and labels, with no alignment: for judges and transfer training."""
    _print_summary(stylegauge.build_labelled(**locals()), out)


@app.command()
def yelp(
    out: flags.Out,
    source: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="A folder with the files, in place of a download."),
    ] = None,
) -> None:
    """Yelp sentences for sentiment transfer, with human rewrites of the test set."""
    _print_summary(stylegauge.build_yelp(out, source=source), out)
