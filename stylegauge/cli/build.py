"""`stylegauge build`."""

from typing import Annotated, Any

import typer

from stylegauge import api
from stylegauge.reports.numbers import counted
from stylegauge.trainers import flags

app = flags.new_app(help="Build a dataset.", no_args_is_help=True)

Alphas = Annotated[
    list[str] | None,
    typer.Option(metavar="A", help="An overlap from 0 to 1; repeat it. [default: 0, 0.2, … 1]"),
]
Ks = Annotated[
    list[int] | None, typer.Option(help="A number of styles; repeat it. [default: 2 to 5]")
]
Order = Annotated[
    str,
    typer.Option(metavar="given|subject|shuffled", help="Which chunks go together in one style."),
]
Seed = Annotated[int, typer.Option(help="For the split and the shared chunks.")]


def _print_summary(manifest: dict[str, Any], out: str) -> None:
    configs = counted(len(manifest["configs"]), "config")
    print(f"Dataset: {out} ({configs} of {', '.join(manifest['styles'])})")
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
) -> None:
    """Parallel Bibles, with a config for each overlap α and number of styles k."""
    manifest = api.build_bible(
        out, source=source, alpha=alpha, k=k, order=order, seed=seed, normalise=normalise
    )
    _print_summary(manifest, out)


@app.command()
def yelp(
    out: flags.Out,
    source: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="A folder with the files, in place of a download."),
    ] = None,
) -> None:
    """Yelp sentences for sentiment transfer, with human rewrites of the test set."""
    _print_summary(api.build_yelp(out, source=source), out)
