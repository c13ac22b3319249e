"""Train a style transfer model: `accelerate launch trainers/transfer.py --help`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from stylegauge.errors import exit_on_user_error
from stylegauge.files.migrations.earlier_defaults import with_earlier_defaults
from stylegauge.options import DATASET_HELP
from stylegauge.trainers import flags, processes
from stylegauge.trainers.app import new_app
from stylegauge.trainers.pushing import pushing
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.choice import choose_systems
from stylegauge.trainers.systems.protocol import SystemTraining

app = new_app()


def train_transfer(
    source: str,
    config: str | None,
    architecture: str,
    out: Path,
    preset: str,
    seed: int,
    overwrite: bool = False,
    **overrides: object,
) -> None:
    """Under `accelerate launch`, every process calls this."""
    overrides = with_earlier_defaults(overrides, preset, out, overwrite)
    (system,) = choose_systems([architecture], preset, overrides)
    system.check_can_save()

    from stylegauge.builders.loading import Dataset
    from stylegauge.files.folder import WORK
    from stylegauge.trainers import saving

    dataset = Dataset(source)
    config = dataset.transfer_config(config)
    train = dataset.labelled(config, "train")
    train.check_two_styles()
    system.check_data(train)
    checkpoint, start = (
        out / WORK / f"{name}.safetensors"
        for name in ("checkpoint", system.shared_start or "start")
    )
    record = saving.describe_system(system, seed, dataset, config, train)
    with saving.training_into(out, record, [start, checkpoint], overwrite) as (folder, finished):
        if not finished:
            system.fit(SystemTraining(train, seed, checkpoint, out / "logs", start))
            if folder:
                saving.save_system(system, folder, record)


@app.command()
@flags.with_settings(*SYSTEMS.values())
def main(
    dataset: Annotated[str, typer.Option(help=DATASET_HELP)],
    out: flags.Out,
    config: flags.TransferConfig = None,
    architecture: Annotated[str, flags.option("NAME", f"{', '.join(SYSTEMS)}.")] = "baseline",
    preset: flags.Preset = "cpu",
    seed: flags.Seed = 0,
    overwrite: flags.Overwrite = False,
    push_to_hub: flags.PushToHub = None,
    private: flags.Private = False,
    public: flags.Public = False,
    **settings: Any,
) -> None:
    """Train a style transfer model, and save it as a transformers model with a card."""
    with exit_on_user_error(), pushing(Path(out), push_to_hub, flags.visibility(private, public)):
        train_transfer(
            dataset, config, architecture, Path(out), preset, seed, overwrite, **settings
        )
    if processes.is_main():
        print(f"Model: {out}")


if __name__ == "__main__":
    app()
