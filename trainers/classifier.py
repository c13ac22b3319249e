"""Train a style classifier: `accelerate launch trainers/classifier.py --help`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stylegauge.builders.grid import Cell, alpha_text
from stylegauge.errors import exit_on_user_error
from stylegauge.files.folder import PREDICTIONS, WORK
from stylegauge.options import DATASET_HELP
from stylegauge.progress import log
from stylegauge.trainers import flags, processes
from stylegauge.trainers.app import new_app
from stylegauge.trainers.classifiers.choice import choose_learner, learners_with_flags
from stylegauge.trainers.classifiers.protocol import Training
from stylegauge.trainers.pushing import pushing

if TYPE_CHECKING:
    from stylegauge.stats.intervals import Estimate

app = new_app()


def train_classifier(
    source: str,
    config: str | None,
    model: str,
    out: Path,
    preset: str,
    seed: int,
    overwrite: bool = False,
    trust_remote_code: bool = False,
    **settings: object,
) -> "dict[str, Estimate]":
    """Returns the accuracy per split. Under `accelerate launch`, every process calls this."""
    from stylegauge.builders.loading import Dataset
    from stylegauge.trainers import saving
    from stylegauge.trainers.predictions import predict_split

    dataset = Dataset(source)
    config = dataset.choose_config(config)
    learner = choose_learner(model, preset, settings, trust_remote_code)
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
    with saving.training_into(out, record, [checkpoint], overwrite) as (folder, finished):
        if finished:
            return finished["accuracy"]
        log.info(f"Training {learner.name} on {len(train.texts):,} rows")
        classifier = learner.fit(training)
        scores: dict[str, Estimate] = {}
        tables = []
        for name, split in held_out.items():
            predicted, table = predict_split(classifier, name, split)
            scores[name] = saving.accuracy(predicted, split)
            tables.append(table)
        cross_overlap = {
            alpha: saving.accuracy(classifier.predict(test.texts), test)
            for alpha, test in other_tests.items()
        }
        if folder:
            saving.save_classifier(classifier, folder, record, scores, cross_overlap, tables)
    return scores


@app.command()
@flags.with_settings(*learners_with_flags())
def main(
    dataset: Annotated[str, typer.Option(help=DATASET_HELP)],
    out: flags.Out,
    config: Annotated[str | None, typer.Option(help="Such as alpha0.4_k3.")] = None,
    model: flags.Model = "ngram",
    preset: flags.Preset = "cpu",
    seed: flags.Seed = 0,
    overwrite: flags.Overwrite = False,
    trust_remote_code: flags.TrustRemoteCode = False,
    push_to_hub: flags.PushToHub = None,
    private: flags.Private = False,
    public: flags.Public = False,
    **settings: Any,
) -> None:
    """Train a style classifier, and save it as a transformers model with a card."""
    with exit_on_user_error(), pushing(Path(out), push_to_hub, flags.visibility(private, public)):
        scores = train_classifier(
            dataset,
            config,
            model,
            Path(out),
            preset,
            seed,
            overwrite,
            trust_remote_code,
            **settings,
        )
    if processes.is_main():
        for split, score in scores.items():
            print("{} accuracy: {value:.1%} ({low:.1%} to {high:.1%})".format(split, **score))
        if (Path(out) / PREDICTIONS).is_file():
            print(f"Held-out predictions: {Path(out) / PREDICTIONS}")
        print(f"Model: {out}")


if __name__ == "__main__":
    app()
