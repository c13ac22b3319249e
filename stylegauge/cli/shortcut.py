"""`stylegauge shortcut`."""

from typing import Annotated

import typer

import stylegauge
from stylegauge.cli.build import Id
from stylegauge.cli.output import Json, OptionalOut, print_results
from stylegauge.trainers.flags import option


def shortcut(
    table: Annotated[str, typer.Argument(help="Held-out text, label and prediction, a row each.")],
    text: Annotated[str | None, option("COLUMN", "The text. [default: text]")] = None,
    label: Annotated[str | None, option("COLUMN", "The true label. [default: label]")] = None,
    prediction: Annotated[str | None, option("COLUMN", "Your label. [default: prediction]")] = None,
    topic: Annotated[str | None, option("COLUMN", "The topic. [default: topic, or found]")] = None,
    topics: Annotated[int | None, option("N", "Find this many topics in the text.")] = None,
    id: Id = None,
    label_map: Annotated[
        list[str] | None, option("OLD=LABEL", "Rename a prediction; repeat it.")
    ] = None,
    seed: Annotated[int, option("N", "For the topics and the resamples.")] = 0,
    out: OptionalOut = None,
    as_json: Json = False,
) -> None:
    """Did your classifier learn the topic? From its predictions, with no retraining."""
    options = {name: value for name, value in locals().items() if name != "as_json"}
    print_results(stylegauge.shortcut(**options), out, as_json)
