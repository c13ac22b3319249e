"""Train a style transfer model: `accelerate launch trainers/transfer.py --help`."""

from dataclasses import dataclass
from pathlib import Path

from stylegauge import flags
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


@takes(SystemOptions)
def train_transfer(options: SystemOptions) -> None:
    """Under `accelerate launch`, every process calls this."""
    with pushing(options):
        _fit_and_save(options, Path(options.out))
    if processes.is_main():
        print(f"Model: {options.out}")


def _fit_and_save(options: SystemOptions, out: Path) -> None:
    chosen, overrides, overwrite = [options.architecture], options.settings, options.overwrite
    unused = unused_settings(chosen, overrides)
    inherited = earlier_settings(overrides, unused, options.preset, out, overwrite)
    (system,) = choose_systems(chosen, options.preset, overrides, inherited)
    system.check_can_save()

    from stylegauge.builders.loading import Dataset
    from stylegauge.files.folder import WORK
    from stylegauge.trainers import saving

    dataset = Dataset(options.dataset)
    config = dataset.transfer_config(options.config)
    train = dataset.labelled(config, "train")
    train.check_two_styles()
    system.check_data(train)
    checkpoint, start = (
        out / WORK / f"{name}.safetensors"
        for name in ("checkpoint", system.shared_start or "start")
    )
    record = saving.describe_system(system, options.seed, dataset, config, train)
    with saving.training_into(out, record, [start, checkpoint], overwrite) as (folder, finished):
        if not finished:
            system.fit(SystemTraining(train, options.seed, checkpoint, out / "logs", start))
            if folder:
                saving.save_system(system, folder, record)


def main() -> None:
    summary = "Train a style transfer model, and save it as a transformers model with a card."
    flags.run(flags.Command("transfer", summary, train_transfer, SystemOptions))


if __name__ == "__main__":
    main()
