"""`stylegauge retrain`."""

from typing import Annotated, Any

import typer

import stylegauge
from stylegauge.cli import audit
from stylegauge.cli.output import Json, print_results
from stylegauge.trainers import flags
from stylegauge.trainers.flags import option
from stylegauge.trainers.settings import TRANSFER_MODELS, TransferSettings


@flags.with_settings(TransferSettings)
def retrain(
    dataset: Annotated[str, typer.Argument(help=flags.DatasetHelp)],
    out: flags.Out,
    config: flags.TransferConfig = None,
    architecture: Annotated[
        list[str] | None,
        option("NAME", f"{', '.join(TRANSFER_MODELS)}; repeat it. [default: the first four]"),
    ] = None,
    seeds: Annotated[int, option("N", "Trainings per architecture.")] = 5,
    preset: flags.Preset = "cpu",
    split: Annotated[str, option("NAME", "The split to audit; tune on validation.")] = "test",
    compare: Annotated[
        list[str] | None, option("[NAME=]PATH", "Other outputs to audit too; repeat it.")
    ] = None,
    judge: audit.Judge = None,
    label_map: audit.LabelMap = None,
    baseline: audit.Baseline = None,
    tokenize: audit.Tokenize = "auto",
    lowercase: audit.Lowercase = False,
    fluency: audit.Fluency = False,
    fluency_model: audit.FluencyModel = None,
    shard: flags.Shard = None,
    keep_models: flags.KeepModels = False,
    dry_run: flags.DryRun = False,
    overwrite: flags.Overwrite = False,
    trust_remote_code: flags.TrustRemoteCode = False,
    as_json: Json = False,
    **settings: Any,
) -> None:
    """Train the transfer architectures several times each, and audit all runs."""
    options = {
        name: value for name, value in locals().items() if name not in ("as_json", "settings")
    }
    print_results(stylegauge.retrain(**options, **settings), out, as_json)
