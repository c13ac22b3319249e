"""Train a style classifier: `accelerate launch trainers/classifier.py --help`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from stylegauge import flags
from stylegauge.arguments import PathLike
from stylegauge.builders.grid import Cell, alpha_text
from stylegauge.files.folder import PREDICTIONS, WORK
from stylegauge.options import TrustOption, model_settings, option, takes
from stylegauge.progress import log
from stylegauge.trainers import processes
from stylegauge.trainers.classifiers import CLASSIFIERS
from stylegauge.trainers.classifiers.choice import choose_learner, learners_with_flags
from stylegauge.trainers.classifiers.protocol import Training
from stylegauge.trainers.command import TrainerOptions, pushing

if TYPE_CHECKING:
    from stylegauge.stats.intervals import Estimate


@dataclass(kw_only=True)
class ClassifierOptions(TrainerOptions, TrustOption):
    usual = ("dataset", "out", "model", "config")

    model: PathLike = option(
        "MODEL", f"What to train: {', '.join(CLASSIFIERS)}, or a pretrained model.", "ngram"
    )
    config: str | None = option("NAME", "The dataset's config, such as alpha0.4_k3.")
    settings: dict[str, object] = model_settings(learners_with_flags)


@takes(ClassifierOptions)
def train_classifier(options: ClassifierOptions) -> "dict[str, Estimate]":
    """Returns the accuracy per split. Under `accelerate launch`, every process calls this."""
    out = Path(options.out)
    with pushing(options):
        scores = _fit_and_save(options, out)
    if processes.is_main():
        for split, score in scores.items():
            print("{} accuracy: {value:.1%} ({low:.1%} to {high:.1%})".format(split, **score))
        if (out / PREDICTIONS).is_file():
            print(f"Held-out predictions: {out / PREDICTIONS}")
        print(f"Model: {options.out}")
    return scores


def _fit_and_save(options: ClassifierOptions, out: Path) -> "dict[str, Estimate]":
    from stylegauge.builders.loading import Dataset
    from stylegauge.trainers import saving

    dataset = Dataset(options.dataset)
    config, seed = dataset.choose_config(options.config), options.seed
    learner = choose_learner(
        options.model, options.preset, options.settings, options.trust_remote_code
    )
    learner.check_can_save()
    train = dataset.labelled(config, "train")
    held_out = {
        name: split
        for name in ("validation", "test")
        if name in dataset.splits(config) and (split := dataset.labelled(config, name)).has_styles
    }
    cell = Cell.from_name(config)
    other_tests = {
        alpha_text(other.alpha): dataset.labelled(other.name, "test")
        for other in dataset.cells
        if cell and other.k == cell.k
    }
    checkpoint = out / WORK / "checkpoint.safetensors"
    training = Training(
        f"{config}_seed{seed}", train, held_out.get("validation"), seed, checkpoint, out / "logs"
    )
    record = saving.describe_training(learner, dataset, config, training)
    with saving.training_into(out, record, [checkpoint], options.overwrite) as (folder, finished):
        if finished:
            return finished["accuracy"]
        log.info(f"Training {learner.name} on {len(train.texts):,} rows")
        classifier = learner.fit(training)
        scores: dict[str, Estimate] = {}
        tables = []
        for name, split in held_out.items():
            predicted, table = saving.predict_split(classifier, name, split)
            scores[name] = saving.accuracy(predicted, split)
            tables.append(table)
        cross_overlap = {
            alpha: saving.accuracy(classifier.predict(test.texts), test)
            for alpha, test in other_tests.items()
        }
        if folder:
            saving.save_classifier(classifier, folder, record, scores, cross_overlap, tables)
    return scores


def main() -> None:
    summary = "Train a style classifier, and save it as a transformers model with a card."
    flags.run(flags.Command("classifier", summary, train_classifier, ClassifierOptions))


if __name__ == "__main__":
    main()
