"""What the two trainer scripts share: most of their options, and --push-to-hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from stylegauge.arguments import PathLike
from stylegauge.errors import UserError
from stylegauge.options import DATASET_HELP, OutOption, PrivateOption, option, switch
from stylegauge.trainers import processes
from stylegauge.trainers.settings import PRESETS


@dataclass(kw_only=True)
class TrainerOptions(OutOption, PrivateOption):
    dataset: PathLike = option("DATASET", DATASET_HELP, ...)
    preset: str = option("cpu|paper", "The settings to start from.", "cpu", choices=PRESETS)
    seed: int = option("N", "For initialisation and batch order.", 0, least=0)
    overwrite: bool = switch("Replace work that has other settings or data.")
    push_to_hub: str | None = option("REPO_ID", "Publish the saved model there.")


@contextmanager
def pushing(options: TrainerOptions) -> Iterator[None]:
    """Around a training: a bad id or token shows before it, and the model goes up after it."""
    out, repo_id, private = Path(options.out), options.push_to_hub, options.private
    if repo_id is None and private is not None:
        raise UserError("--private and --public go with --push-to-hub REPO_ID.")
    if repo_id is None or not processes.is_main():
        yield
        return
    from stylegauge.hub.access import check_can_write
    from stylegauge.hub.bundle import check_repo_id, folder_bundle
    from stylegauge.hub.upload import describe, upload

    check_repo_id(repo_id)
    check_can_write(repo_id)
    yield
    try:
        print(describe(upload(folder_bundle(out, repo_id), private)))
    except UserError as error:
        raise UserError(
            f"{error} The model is saved: `stylegauge publish` can upload {out}."
        ) from None
