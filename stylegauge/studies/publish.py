"""`stylegauge.publish`."""

from dataclasses import KW_ONLY, dataclass

from stylegauge.arguments import PathLike, expanded
from stylegauge.errors import UserError
from stylegauge.hub.outcomes import Staged, Uploaded
from stylegauge.options import PrivateOption, option, switch, takes


@dataclass
class PublishOptions(PrivateOption):
    what: PathLike = option(
        "PATH|METRIC",
        "A dataset, model or study folder, or a metric's name.",
        ...,
        is_argument=True,
    )
    repo_id: str = option("REPO_ID", "NAMESPACE/NAME.", ..., is_argument=True)
    _: KW_ONLY
    stage: PathLike | None = option("DIR", "Write what would be uploaded there, and send nothing.")
    overwrite: bool = switch("Replace files that others wrote or edited on the Hub.")


@takes(PublishOptions)
def publish(options: PublishOptions) -> list[Uploaded] | list[Staged]:
    """Publish a dataset, model or study folder, or a metric by name. Returns a dict per repository.

    With `private=None`, text that may not be shared is private, and the rest public. `stage` is
    a folder to write to in place of the Hub.
    """
    from stylegauge.hub import bundle, metrics, upload
    from stylegauge.studies.publishing import study_bundles

    what, repo_id = options.what, options.repo_id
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
    if options.stage is not None:
        return upload.stage(bundles, expanded(options.stage))
    return [upload.upload(each, options.private, options.overwrite) for each in bundles]
