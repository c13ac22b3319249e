"""A finished study → the repositories of its report and of its kept models."""

from dataclasses import replace
from pathlib import Path

from stylegauge.cards.study import dataset_of, study_card
from stylegauge.cards.terms import restriction
from stylegauge.errors import UserError
from stylegauge.files.folder import read_manifest
from stylegauge.hub.bundle import Bundle, folder_bundle, publishable_manifest
from stylegauge.metrics import METRICS, of_the_paper
from stylegauge.progress import log
from stylegauge.studies.documents import to_document
from stylegauge.studies.folder import read_results
from stylegauge.trainers.saving import system_card


def _card_formats() -> dict[str, str]:
    metrics = (METRICS[name] for name in of_the_paper("style", "content"))
    return {each.name: f".{each.places}{'%' if each.scale == 100 else 'f'}" for each in metrics}


def study_bundles(folder: Path, repo_id: str) -> list[Bundle]:
    """The report comes last, as its card names the models."""
    manifest, results, models = publishable_manifest(folder), read_results(folder), []
    if results["kind"] == "joined":
        raise UserError(f"{folder} is a table of several audits. Publish each audit's own folder.")
    stored = dict(results)  # cards come before the studies, and do not know their types
    for name in manifest.get("models", ()):
        path = folder / "models" / name
        if (record := read_manifest(path)) is None:
            log.warning(f"{path} is no longer there, and is not published.")
            continue
        if record.get("study") not in manifest["study"].split():
            raise UserError(f"{path} is not of these results. Finish the study first.")
        card = (
            system_card(record, stored, _card_formats()) if results["kind"] == "retrain" else None
        )
        models.append(folder_bundle(path, f"{repo_id}-{name}", card))
    document = to_document(results, None)
    summary = [document.subtitle, *map(str, [*document.verdict, *document.caveats])]
    card = study_card(stored, document.title, summary, [model.repo_id for model in models])
    report = folder_bundle(folder, repo_id, card)
    return [*models, replace(report, restriction=restriction(dataset_of(stored)))]
