"""`stylegauge publish`."""

from typing import Annotated

import typer

import stylegauge
from stylegauge.trainers import flags
from stylegauge.trainers.flags import option, switch


def publish(
    what: Annotated[
        str,
        typer.Argument(
            metavar="PATH|METRIC", help="A dataset, model or study folder, or a metric's name."
        ),
    ],
    repo_id: Annotated[str, typer.Argument(help="NAMESPACE/NAME.")],
    private: flags.Private = False,
    public: flags.Public = False,
    stage: Annotated[
        str | None, option("DIR", "Write what would be uploaded there, and send nothing.")
    ] = None,
    overwrite: Annotated[
        bool, switch("--overwrite", "Replace files that others wrote or edited on the Hub.")
    ] = False,
) -> None:
    from stylegauge.hub.upload import describe

    chosen = flags.visibility(private, public)
    for published in stylegauge.publish(
        what, repo_id, private=chosen, stage=stage, overwrite=overwrite
    ):
        print(describe(published))
