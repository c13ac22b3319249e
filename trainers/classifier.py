"""Train a style classifier: `accelerate launch trainers/classifier.py --help`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from stylegauge.core.errors import exit_on_user_error
from stylegauge.core.grid import Cell, alpha_text
from stylegauge.core.progress import log
from stylegauge.trainers import flags
from stylegauge.trainers.settings import NgramSettings

app = flags.new_app()


def train_classifier(
    source: str, config: str | None, model: str, out: Path, preset: str, seed: int, **settings: Any
) -> dict[str, Any] | None:
    """Returns the accuracy per split, in the main process."""
    from stylegauge.builders.loading import Dataset
    from stylegauge.trainers.learners import choose_learner
    from stylegauge.trainers.saving import (
        accuracy,
        describe_training,
        model_folder,
        save_classifier,
    )

    learner = choose_learner(model, preset, settings)
    if int(os.environ.get("RANK", 0)) > 0:
        return None  # a direct solver has no work to share
    dataset = Dataset(source)
    config = dataset.choose_config(config)
    train = dataset.labelled(config, "train")
    held_out = {
        name: dataset.labelled(config, name)
        for name in ("validation", "test")
        if name in dataset.splits(config)
    }
    cell = Cell.from_name(config)
    other_tests = {
        alpha_text(other.alpha): dataset.labelled(other.name, "test")
        for other in dataset.cells
        if cell and other.k == cell.k
    }
    with model_folder(out) as folder:
        log.info(f"Training {learner.name} on {len(train.texts):,} rows")
        classifier = learner.fit(train, held_out.get("validation"), seed)
        scores, cross_overlap = (
            {
                name: accuracy(classifier.predict(split.texts), split)
                for name, split in group.items()
            }
            for group in (held_out, other_tests)
        )
        training = describe_training(learner, dataset, config, train, seed)
        save_classifier(classifier, folder, training, scores, cross_overlap)
    return scores


@app.command()
@flags.with_settings(NgramSettings)
def main(
    dataset: Annotated[str, typer.Option(help=flags.DatasetHelp)],
    out: flags.Out,
    config: Annotated[str | None, typer.Option(help="Such as alpha0.4_k3.")] = None,
    model: flags.Model = "ngram",
    preset: flags.Preset = "cpu",
    seed: Annotated[int, typer.Option(min=0, help="For initialisation and batch order.")] = 0,
    **settings: Any,
) -> None:
    """Train a style classifier, and save it as a transformers model with a card."""
    with exit_on_user_error():
        scores = train_classifier(dataset, config, model, Path(out), preset, seed, **settings)
    if scores is not None:
        for split, score in scores.items():
            print("{} accuracy: {value:.1%} ({low:.1%} to {high:.1%})".format(split, **score))
        print(f"Model: {out}")


if __name__ == "__main__":
    app()
