"""Train a style transfer model: `accelerate launch trainers/transfer.py --help`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from stylegauge.core.errors import check_choice, exit_on_user_error
from stylegauge.trainers import flags, processes
from stylegauge.trainers.pushing import pushing
from stylegauge.trainers.settings import (
    TRANSFER_MODELS,
    TransferSettings,
    launcher_settings,
    resolve,
)

app = flags.new_app()


def train_transfer(
    source: str,
    config: str | None,
    architecture: str,
    out: Path,
    preset: str,
    seed: int,
    overwrite: bool = False,
    **overrides: Any,
) -> None:
    """Under `accelerate launch`, every process calls this."""
    check_choice("--architecture", architecture, TRANSFER_MODELS)
    settings = resolve(TransferSettings, preset, overrides, launcher_settings())

    from stylegauge.builders.loading import Dataset
    from stylegauge.files.folder import WORK
    from stylegauge.trainers import saving
    from stylegauge.trainers.systems.gru.training import TransferTrainer

    dataset = Dataset(source)
    config = dataset.transfer_config(config)
    trainer = TransferTrainer(dataset.labelled(config, "train"), settings)
    checkpoints = (out / WORK / "reconstruction.safetensors", out / WORK / "checkpoint.safetensors")
    record = trainer.describe(architecture, seed, dataset, config)
    with saving.training_into(out, record, checkpoints, overwrite) as (folder, finished):
        if not finished:
            rewriter = trainer.fit(architecture, seed, checkpoints, out / "logs")
            if folder:
                saving.save_rewriter(rewriter, folder, record)


@app.command()
@flags.with_settings(TransferSettings)
def main(
    dataset: Annotated[str, typer.Option(help=flags.DatasetHelp)],
    out: flags.Out,
    config: flags.TransferConfig = None,
    architecture: Annotated[
        str, flags.option("NAME", f"{', '.join(TRANSFER_MODELS)}.")
    ] = "baseline",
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
