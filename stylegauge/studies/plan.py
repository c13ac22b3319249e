"""What a study of many trainings is asked to do, and how far it has come."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, TypedDict

from stylegauge.arguments import PathLike
from stylegauge.options import DATASET_HELP, VerboseOption, option, switch
from stylegauge.trainers.settings import PRESETS


@dataclass
class Plan(VerboseOption):
    """The options that `overlap` and `retrain` share. `settings` override the preset's."""

    heading = "The runs"

    dataset: PathLike = option("DATASET", DATASET_HELP, ..., is_argument=True)
    out: PathLike = option("DIR", "The folder to write.", ...)
    _: KW_ONLY
    seeds: int = option("N", "Trainings per α.", 3, least=1)
    preset: str = option("cpu|paper", "The settings to start from.", "cpu", choices=PRESETS)
    shard: str | None = option("I/N", "Do only this share of the runs.")
    keep_models: bool = switch("Save each model in OUT/models.")
    dry_run: bool = switch("List the runs that are still to do.")
    overwrite: bool = switch("Replace work that has other settings or data.")
    settings: dict[str, object] = field(default_factory=dict)


class Progress(TypedDict):
    """The result of a shard or a dry run: how many runs there are, and the names of those left."""

    kind: Literal["progress"]
    runs: int
    to_do: list[str]
