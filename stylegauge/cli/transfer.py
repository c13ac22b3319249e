"""`stylegauge retrain` and `stylegauge transfer`."""

import sys
from typing import Annotated, Any

import typer

from stylegauge import api
from stylegauge.cli import audit
from stylegauge.cli.output import Json, print_results
from stylegauge.files.text import to_lines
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
    print_results(api.retrain(**options, **settings), out, as_json)


def transfer(
    model: Annotated[str, typer.Argument(help="A transfer model's folder or Hub id.")],
    to: Annotated[str, option("STYLE", "The style to rewrite into.")],
    file: Annotated[
        str | None, typer.Argument(help="A text per line, or a table. [default: standard input]")
    ] = None,
    text: Annotated[str | None, option("COLUMN", "A table's text. [default: source]")] = None,
) -> None:
    """Rewrite each line in another style."""
    texts = file if file not in (None, "-") else to_lines(sys.stdin.buffer.read(), "standard input")
    for line in api.transfer(model, texts, to=to, text=text):
        print(" ".join(line.split("\n")))  # a cell may hold several lines
