"""The options of `overlap`, for the function and the command."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass

from stylegauge.arguments import PathLike
from stylegauge.options import option, other_keywords, switch
from stylegauge.trainers.classifiers import CLASSIFIERS


@dataclass(frozen=True)
class OverlapOptions:
    """What to study, and how. `settings` override the preset's."""

    dataset: PathLike = option(
        "dataset",
        "A dataset's folder, or its Hub id with an optional @REVISION.",
        ...,
        is_argument=True,
    )
    out: PathLike = option("DIR", "The folder to write.", ...)
    _: KW_ONLY
    model: object = option("|".join([*CLASSIFIERS, "MODEL"]), "The classifier to train.", "ngram")
    k: int | Iterable[int] | None = option(
        "K", "A number of styles; repeat it. [default: all]", repeats=True
    )
    seeds: int = option("N", "Trainings per α.", 3)
    preset: str = option("cpu|paper", "The settings to start from.", "cpu")
    probe: bool = switch("Measure the content left in the hidden layer.")
    probe_every: int | None = option(
        "N", "Epochs between probes; 0 for first and last. [cpu: 2; paper: 5]"
    )
    shard: str | None = option("I/N", "Do only this share of the runs.")
    keep_models: bool = switch("Save each model in OUT/models.")
    dry_run: bool = switch("List the runs that are still to do.")
    overwrite: bool = switch("Replace work that has other settings or data.")
    trust_remote_code: bool = switch("Let a model run the code that it comes with.")
    settings: dict[str, object] = other_keywords()
