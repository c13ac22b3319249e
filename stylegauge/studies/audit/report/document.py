"""The report of an audit."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from stylegauge.metrics import METRICS
from stylegauge.render.document import Block, Document, Paragraph, Section
from stylegauge.render.numbers import counted
from stylegauge.render.provenance import provenance_table
from stylegauge.studies.audit.report import figures, floors, tables
from stylegauge.studies.audit.report.findings import findings
from stylegauge.studies.audit.report.judges import on_the_judges
from stylegauge.studies.audit.report.main_table import at_a_glance, main_table
from stylegauge.studies.audit.report.method import method_paragraph
from stylegauge.studies.audit.report.prompts import prompt_sections
from stylegauge.studies.audit.report.ratings import ratings_sections
from stylegauge.studies.audit.report.reasons import reasons
from stylegauge.studies.audit.report.summary import caveats, summary
from stylegauge.studies.audit.report.wording import main_metrics, papers_metrics, shown
from stylegauge.studies.audit.results import AuditResults

if TYPE_CHECKING:
    import pyarrow as pa

_YARDSTICKS = (
    "The floors are trivial systems: a score that they reach proves nothing. Any human rewrite is "
    "a yardstick: a metric that puts a cheat above it cannot rank systems."
)
_CREDIT = (
    "Accuracy, both kinds of BLEU, and any retraining or attack follow Tikhonov, Shibaev, Nagaev, "
    "Nugmanova and Yamshchikov, “Style Transfer for Texts: Retrain, Report Errors, Compare with "
    "Rewrites”. Quality, the intervals, the floors and honest accuracy are stylegauge's."
)


def audit_document(
    results: AuditResults, rows: "pa.Table | None", columns: Sequence[str] = ()
) -> Document:
    """`columns` are the metrics of the table that it opens with."""
    systems, test = results["systems"].values(), results["test"]
    main = main_metrics(results)
    scores: list[Block] = [_terms(results), tables.scores_table("intervals", results, main)]
    if more := [metric for metric in results["metrics"] if metric not in main]:
        scores.append(tables.scores_table("more_metrics", results, more))
    scores.append(floors.described(results))
    if let_through := results["floors_let_through"]:
        scores.append(floors.let_through_table(results, let_through))
    if by := results["by"]:
        scores.append(tables.by_table(results, by))
    scores += on_the_judges(results)
    scores += figures.score_figures(results)
    faults: list[Block] = [tables.faults_table(results)]
    if rows is not None and (examples := tables.examples_table(results, rows)).rows:
        faults.append(examples)
    found: list[Block] = [replace(each, in_terminal=True) for each in findings(results)]
    sections = [Section("Findings", found), Section("Results", scores)]
    sections += [*ratings_sections(results), *prompt_sections(results)]
    sections += [Section("Faults in the outputs", faults)]
    if results["attacker"]:
        curves = figures.attack_figure(results, papers_metrics(results))
        attack: list[Block] = [tables.attack_table(results), curves]
        sections.append(Section("Can it be gamed?", attack))
    sections.append(Section("Comparisons", [tables.comparisons_table(results)]))
    if any(len(system["directions"]) > 1 for system in systems):
        sections.append(Section("Directions", [tables.directions_table(results)]))
    judge = {
        k: v
        for k, v in (results["judge"] or {}).items()
        if not k.startswith(("accuracy", "learned"))
    }
    recorded = {**results, "judge": judge}
    keys = ["settings", "test", "judge", "attacker", "signatures", "versions", "models"]
    keys += ["training"] * ("training" in results)
    sections.append(Section("Settings", [Paragraph(_CREDIT), provenance_table(recorded, keys)]))
    where = (
        f"{test['dataset']['name']} ({test['split']}), "
        if test["dataset"] and test["split"]
        else ""
    )
    real = sum(not system["floor"] for system in systems)
    subtitle = f"{counted(real, 'system')} on {where}{counted(test['rows'], 'text')}"
    table = main_table(results, columns)
    in_table = [key for key in table.records[0] if key in results["metrics"]]
    document = Document(
        "Is the gain real?",
        subtitle,
        [summary(results)],
        sections,
        table,
        caveats=caveats(results),
        glance=at_a_glance(results, table),
        legend=f"The floors: {floors.what_they_are(results)}",
        method=method_paragraph(results, in_table),
    )
    if rows is None:  # the terminal has none, and need not wait for the cards' libraries
        return document
    from stylegauge.studies.audit.report.browsing import Outputs

    return replace(document, outputs=Outputs(results, rows).to_json, reasons=reasons(results, rows))


def _terms(results: AuditResults) -> Paragraph:
    """Each built-in metric that is present, in the first line of its docstring."""
    lines = {
        shown(results, name).label: (METRICS[name].__doc__ or "").strip().partition("\n")[0]
        for name in results["metrics"]
        if name in METRICS and name not in results.get("own_metrics", {})
    }
    meanings = (
        f"{_first_letter(label, str.upper)}: {_first_letter(line, str.lower)}"
        for label, line in lines.items()
        if line
    )
    return Paragraph(" ".join([*meanings, _YARDSTICKS]))


def _first_letter(text: str, change: Callable[[str], str]) -> str:
    """A name with capitals inside it, such as BLEU or chrF, keeps its spelling."""
    is_name = any(map(str.isupper, re.split(r"[ -]", text)[0][1:]))
    return text if is_name else change(text[:1]) + text[1:]
