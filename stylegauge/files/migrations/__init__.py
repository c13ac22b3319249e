"""Stored formats are upgraded on loading, and a newer one is refused. Only this package does that.

A step changes the loaded record, and never its file. The config of a saved model is the one format
that checks its own version, because its class is saved beside it and cannot import stylegauge.
"""

from collections.abc import Callable
from typing import Any

from stylegauge.errors import UserError
from stylegauge.files.migrations import audit_results, overlap_results, shortcut_results, trainings

Record = dict[str, Any]

_BIBLE_NOTICE = (
    'The training text is from Bible translations in the public domain. "World English Bible" and '
    '"World Messianic Bible" are trademarks that altered text may not carry, and the King James '
    "Version is under letters patent in the United Kingdom."
)


def _manifest_to_2(manifest: Record) -> None:
    kind = manifest.get("kind")
    if kind not in ("dataset", "model"):
        return
    dataset = manifest if kind == "dataset" else manifest.get("dataset", {})
    is_bible = dataset.get("corpus") in ("bible", "other_bible")
    if is_bible and dataset["license"] == "public-domain":
        terms = {"license": "public-domain", "restriction": None, "model_notice": _BIBLE_NOTICE}
        dataset.setdefault("terms", terms)
    if "splits" in manifest:
        manifest["splits"].setdefault("dropped", 0)
    if kind == "model" and "settings" in manifest:
        manifest["settings"] = trainings.upgraded_conditions(manifest["settings"])


def _results_to_2(results: Record) -> None:
    by_kind = {
        "audit": audit_results.to_2,
        "retrain": audit_results.to_2,
        "overlap": overlap_results.to_2,
        "shortcut": shortcut_results.to_2,
    }
    for each in results["audits"].values() if results.get("kind") == "joined" else ():
        upgraded("results", each, "A joined audit")
    if step := by_kind.get(results.get("kind", "")):
        step(results)


# Step n of a format changes a record of version n, in place, into one of version n + 1.
STEPS: dict[str, list[Callable[[Record], None]]] = {
    "manifest": [_manifest_to_2],
    "results": [_results_to_2],
    "run": [trainings.run_to_2],
    "checkpoint": [trainings.checkpoint_to_2],
    "prompted model": [trainings.prompted_model_to_2],
}


def newest(stored_format: str) -> int:
    """The version that this release writes."""
    return len(STEPS[stored_format]) + 1


def upgraded(stored_format: str, record: Record, origin: object) -> Record:
    """The record in the newest version. `origin` names its file in an error."""
    version = record.get("format")
    if not isinstance(version, int) or version < 1:
        raise UserError(f"{origin} has no format version, so stylegauge did not write it.")
    if version > newest(stored_format):
        raise UserError(
            f"{origin} has format {version}, and this release reads up to "
            f"{newest(stored_format)}. Upgrade stylegauge."
        )
    for step in STEPS[stored_format][version - 1 :]:
        try:
            step(record)
        except UserError:  # of a joined audit
            raise
        except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
            fault = f"{error} is missing" if isinstance(error, KeyError) else "a value is wrong"
            raise UserError(
                f"{origin} is incomplete, and cannot be upgraded from format {version} "
                f"({fault}). Restore it or start again."
            ) from error
        record["format"] += 1
    return record
