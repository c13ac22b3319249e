"""Train a style transfer model: `accelerate launch trainers/transfer.py --help`."""

from dataclasses import dataclass
from pathlib import Path

from stylegauge import flags
from stylegauge.arguments import PathLike
from stylegauge.files.migrations.earlier_defaults import earlier_settings
from stylegauge.options import model_settings, option, takes
from stylegauge.trainers import processes
from stylegauge.trainers.command import TrainerOptions, pushing
from stylegauge.trainers.systems import SYSTEMS
from stylegauge.trainers.systems.choice import choose_systems, unused_settings
from stylegauge.trainers.systems.protocol import SystemTraining


@dataclass(kw_only=True)
class SystemOptions(TrainerOptions):
    usual = ("dataset", "out", "architecture", "preset")

    architecture: str = option("NAME", f"{', '.join(SYSTEMS)}.", "baseline")
    config: str | None = option(
        "NAME", "The dataset's config, with two styles. [default: transfer]"
    )
    settings: dict[str, object] = model_settings(SYSTEMS.values)


def train_transfer(
    source: PathLike,
    config: str | None,
    architecture: str,
    out: Path,
    preset: str,
    seed: int,
    overwrite: bool = False,
    **overrides: object,
) -> None:
    """Under `accelerate launch`, every process calls this."""
    unused = unused_settings([architecture], overrides)
    inherited = earlier_settings(overrides, unused, preset, out, overwrite)
    (system,) = choose_systems([architecture], preset, overrides, inherited)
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


@takes(SystemOptions)
def _train(options: SystemOptions) -> None:
    with pushing(options):
        train_transfer(
            options.dataset,
            options.config,
            options.architecture,
            Path(options.out),
            options.preset,
            options.seed,
            options.overwrite,
            **options.settings,
        )
    if processes.is_main():
        print(f"Model: {options.out}")


def main() -> None:
    summary = "Train a style transfer model, and save it as a transformers model with a card."
    flags.run(flags.Command("transfer", summary, _train, SystemOptions))


if __name__ == "__main__":
    main()
