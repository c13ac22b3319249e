"""`stylegauge overlap`."""

from typing import Annotated, Any

import typer

from stylegauge import api
from stylegauge.cli.output import Json, print_results
from stylegauge.trainers import flags
from stylegauge.trainers.settings import NgramSettings


@flags.with_settings(NgramSettings)
def overlap(
    dataset: Annotated[str, typer.Argument(help=flags.DatasetHelp)],
    out: flags.Out,
    model: flags.Model = "ngram",
    k: Annotated[
        list[int] | None, typer.Option(help="A number of styles; repeat it. [default: all]")
    ] = None,
    seeds: Annotated[int, typer.Option(help="Trainings per α.")] = 3,
    preset: flags.Preset = "cpu",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace runs made with other settings or data.")
    ] = False,
    as_json: Json = False,
    **settings: Any,
) -> None:
    """Has a classifier learned style, or content?"""
    results = api.overlap(
        dataset, out, model=model, k=k, seeds=seeds, preset=preset, overwrite=overwrite, **settings
    )
    print_results(results, out, as_json)
