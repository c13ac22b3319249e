"""`stylegauge overlap`."""

from typing import Annotated, Any

import typer

import stylegauge
from stylegauge.cli.output import Json, print_results
from stylegauge.trainers import flags
from stylegauge.trainers.flags import option, switch
from stylegauge.trainers.settings import NgramSettings, TransformerSettings


@flags.with_settings(NgramSettings, TransformerSettings)
def overlap(
    dataset: Annotated[str, typer.Argument(help=flags.DatasetHelp)],
    out: flags.Out,
    model: flags.Model = "ngram",
    k: Annotated[
        list[int] | None, option("K", "A number of styles; repeat it. [default: all]")
    ] = None,
    seeds: Annotated[int, option("N", "Trainings per α.")] = 3,
    preset: flags.Preset = "cpu",
    probe: Annotated[
        bool, switch("--probe", "Measure the content left in the hidden layer.")
    ] = False,
    probe_every: Annotated[
        int | None, option("N", "Epochs between probes; 0 for first and last. [cpu: 2; paper: 5]")
    ] = None,
    shard: flags.Shard = None,
    keep_models: flags.KeepModels = False,
    dry_run: flags.DryRun = False,
    overwrite: flags.Overwrite = False,
    trust_remote_code: flags.TrustRemoteCode = False,
    as_json: Json = False,
    **settings: Any,
) -> None:
    """Has a classifier learned style, or content?"""
    options = {
        name: value for name, value in locals().items() if name not in ("as_json", "settings")
    }
    print_results(stylegauge.overlap(**options, **settings), out, as_json)
