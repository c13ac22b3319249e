"""The trainers' --push-to-hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stylegauge.errors import UserError
from stylegauge.trainers import processes


@contextmanager
def pushing(out: Path, repo_id: str | None, private: bool | None) -> Iterator[None]:
    """Around a training: a bad id or token shows before it, and the model goes up after it."""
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
