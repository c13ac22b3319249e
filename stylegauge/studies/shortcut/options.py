"""The options of `shortcut`, for the function and the command."""

from dataclasses import KW_ONLY, dataclass

from stylegauge.arguments import Pairs, PathLike
from stylegauge.options import DATASET_HELP, option, switch


@dataclass(frozen=True)
class ShortcutOptions:
    """The held-out rows, the model or its predictions, the training rows, and the topics."""

    table: object = option(
        "[TABLE]...",
        "Held-out text, label and prediction, a row each, in one file or several.",
        repeats=True,
        is_argument=True,
    )
    _: KW_ONLY
    model: object = option(
        "MODEL", "Predict with this folder or Hub id, or train a classifier such as ngram."
    )
    dataset: PathLike | None = option("DATASET", f"{DATASET_HELP} It gives train and test rows.")
    config: str | None = option("NAME", "The dataset's config. [default: labelled]")
    test_config: str | None = option("NAME", "Take the test split from this config instead.")
    train: object = option(
        "TABLE", "The training rows, with the same columns as TABLE; repeat it.", repeats=True
    )
    text: str | None = option("COLUMN", "The text. [default: text]")
    label: str | None = option("COLUMN", "The true label. [default: label]")
    prediction: str | None = option("COLUMN", "Your label. [default: prediction]")
    score: str | None = option("COLUMN", "A detector's score, for AUROC and false positives.")
    positive: str | None = option("LABEL", "The label to detect. [default: the higher-scoring]")
    score_direction: str | None = option(
        "high|low", "Which end of --score means that label. [default: high]"
    )
    threshold: float | str | None = option(
        "SCORE", "Flag the rows that score beyond it. [default: at 5% false positives]"
    )
    topic: str | None = option(
        "COLUMN", "The topic. [default: topic, domain or the like, or found]"
    )
    topics: int | None = option("N", "Find this many topics in the text.")
    id: str | None = option("COLUMN", "Rows with one value here have the same content.")
    label_map: Pairs = option("OLD=LABEL", "Rename a prediction; repeat it.", repeats=True)
    words: bool = switch("Look for the words that carry a shortcut. It needs --model.", True)
    remedies: bool = switch("Try other classifiers on the training rows.", True)
    trust_remote_code: bool = switch("Let a model run the code that it comes with.")
    seed: int = option("N", "For the topics and the resamples.", 0)
    out: PathLike | None = option("DIR", "Write the results and the report there.")
