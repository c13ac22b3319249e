"""`stylegauge.publish`."""

from stylegauge.arguments import (
    PathLike,
    checked,
    expanded,
)
from stylegauge.errors import UserError
from stylegauge.hub.outcomes import Staged, Uploaded


@checked
def publish(
    what: PathLike,
    repo_id: str,
    *,
    private: bool | None = None,
    stage: PathLike | None = None,
    overwrite: bool = False,
) -> list[Uploaded] | list[Staged]:
    """Publish a dataset, model or study folder, or a metric by name. Returns a dict per repository.

    With `private=None`, text that may not be shared is private, and the rest public. `stage` is
    a folder to write to in place of the Hub.
    """
    from stylegauge.hub import bundle, metrics, upload
    from stylegauge.studies.publishing import study_bundles

    bundle.check_repo_id(repo_id)
    if isinstance(what, str) and what in metrics.METRICS:
        files = metrics.metric_files(what, repo_id)
        bundles = [bundle.Bundle(repo_id, "metric", {"metric": what}, dict(files))]
    elif not expanded(what).is_dir():
        raise UserError(
            f"{what} is no folder, and none of the metrics: {', '.join(metrics.METRICS)}."
        )
    elif bundle.publishable_manifest(expanded(what))["kind"] in ("dataset", "model"):
        bundles = [bundle.folder_bundle(expanded(what), repo_id)]
    else:
        bundles = study_bundles(expanded(what), repo_id)
    if stage is not None:
        return upload.stage(bundles, expanded(stage))
    return [upload.upload(each, private, overwrite) for each in bundles]
