"""The report of `shortcut`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from stylegauge.render.document import Block, Document, Figure, Paragraph, ReportTable, Section
from stylegauge.render.numbers import counted, spread, with_interval
from stylegauge.render.provenance import provenance_table
from stylegauge.stats.intervals import Estimate
from stylegauge.stats.topic_confounding import MIN_ROWS
from stylegauge.studies.shortcut.report.remedies import remedy_blocks
from stylegauge.studies.shortcut.report.topics import (
    detector_blocks,
    largest_excess,
    topics_table,
    topics_verdict,
    with_titles,
)
from stylegauge.studies.shortcut.report.verdict import shortcut_caveats, shortcut_verdict
from stylegauge.studies.shortcut.report.words import words_blocks, words_verdict
from stylegauge.studies.shortcut.results import ShortcutResults

if TYPE_CHECKING:
    import pyarrow as pa
    from matplotlib.figure import Figure as Canvas

_Measure = Literal[
    "alpha",
    "alpha_shuffled",
    "majority_accuracy",
    "topic_only_accuracy",
    "accuracy",
    "accuracy_mixed_topics",
    "accuracy_against_majority",
    "gap",
    "pull",
    "lean",
]
_ACCURACIES: dict[_Measure, tuple[str, Literal["all", "mixed_topics", "against_majority"]]] = {
    "majority_accuracy": ("always the commonest label", "all"),
    "topic_only_accuracy": ("the topic alone", "all"),
    "accuracy": ("yours, overall", "all"),
    "accuracy_mixed_topics": ("yours, in topics with several labels", "mixed_topics"),
    "accuracy_against_majority": ("yours, against the topic's majority", "against_majority"),
}
_TERMS = (
    "The overlap α is 1 where the topic says nothing about the label, and 0 where it gives the "
    "label away. Small topics lower it by chance, so read it beside α with shuffled labels. A row "
    "goes against its topic if another label is commoner there. A classifier that relies on the "
    "topic loses accuracy on those rows."
)
_FOLLOWING = (
    "A prediction follows the topic if a text with the same true label would have got another "
    "prediction in some other topics. The share of such predictions is near 0 for a classifier "
    "that treats all topics alike. Harder topics whose errors all go one way can raise it too, so "
    "the verdict rests on the share after allowing for those."
)
_IN_POINTS = (
    "The sway is how much more often a label is given in the topics that draw it than in the "
    "others, with the true labels balanced. An earlier version computed this result, and its sway "
    "is too small where there are more than two labels. Run stylegauge shortcut again."
)
_AT_A_GLANCE = {"majority_accuracy", "topic_only_accuracy", "accuracy", "pull"}
_AT_A_GLANCE |= {"unseen_topics", "unseen_control"}


def shortcut_document(results: ShortcutResults, rows: "pa.Table | None") -> Document:
    """Without `rows`, the report has no section on the topics."""
    if rows is not None:
        results = with_titles(results, rows["topic"].to_pylist())
    is_in_rows = results["pull_unit"] == "rows"
    terms: list[Block] = [Paragraph(_FOLLOWING if is_in_rows else _IN_POINTS), Paragraph(_TERMS)]
    found = [*words_verdict(results), *topics_verdict(results)]
    why: list[Block] = [replace(each, in_terminal=True) for each in found]
    further = {
        "Scores by topic": detector_blocks(results),
        "Words": words_blocks(results, rows),
        "Remedies": remedy_blocks(results),
    }
    sections = [Section("How to read the table", [*terms, _figure(results)])]
    sections += [Section(title, blocks) for title, blocks in further.items() if blocks]
    if rows is not None:
        has_excess = is_in_rows and results["reason"] in ("pull", "one_way")
        why = [*(largest_excess(rows) if has_excess else []), *why]
        sections.append(Section("Topics", [topics_table(rows)]))
    recorded = provenance_table(results, ["settings", "data", "versions"])
    sections.append(Section("Settings", [recorded]))
    column = None if results["settings"]["topics_found"] else results["settings"]["topic"]
    subtitle = (
        f"{counted(results['rows']['all'], 'prediction')} in {counted(results['topics'], 'topic')}"
        f", {f'from the column {column}' if column else 'found in the text'}"
    )
    table = _measures_table(results)
    few = zip(table.rows, table.records, strict=True)
    glance = replace(
        table,
        rows=[row for row, record in few if record["measure"] in _AT_A_GLANCE],
        caption="The 95% intervals are in brackets."
        + " n/a: these rows cannot show it." * (results["pull"] is None),
    )
    return Document(
        "Did the classifier learn the topic?",
        subtitle,
        shortcut_verdict(results),
        sections,
        table,
        caveats=shortcut_caveats(results),
        glance=glance,
        reasons=Section("A closer look", why),
        method=_method(results),
    )


def _method(results: ShortcutResults) -> str:
    origin = "found by k-means on content words" if results["settings"]["topics_found"] else "given"
    if results["clusterings"]:
        origin += f", and the test covers {results['clusterings']} such clusterings"
    text = (
        f"We tested whether {counted(results['rows']['all'], 'held-out prediction')} depend on the "
        f"topic, given the true label, using stylegauge {results['versions']['stylegauge']} "
        f"[@stylegauge]. The {counted(results['topics'], 'topic')} were {origin}. We report the "
        "overlap α = 1 − I(topic; label) / H(label) [@style_or_content]."
    )
    if results["pull_unit"] == "rows":
        text += (
            " The share of predictions that follow the topic is a cross-fitted attributable risk, "
            "from risk differences with the true label as the stratum [@mantel_haenszel], with a "
            "cluster-robust 95% interval."
        )
    if results["unseen_topics"]:
        text += (
            " Accuracy on unseen topics is from cross-validation with whole topics held out, "
            "beside a control that has as many training rows of each label from all topics."
        )
    return text


def _measures_table(results: ShortcutResults) -> ReportTable:
    counts = results["rows"]
    shown: list[tuple[_Measure, str, int, int, int | None]] = [
        ("alpha", "overlap α of these rows", 1, 3, counts["all"]),
        ("alpha_shuffled", "α with shuffled labels", 1, 3, counts["all"]),
        *(
            (key, f"accuracy: {name} (%)", 100, 1, counts[of])
            for key, (name, of) in _ACCURACIES.items()
        ),
        ("gap", "accuracy lost against the topic (points)", 100, 1, None),
    ]
    if results["pull_unit"] == "rows":
        shown.append(("pull", "predictions that follow the topic (%)", 100, 1, None))
        shown.append(("lean", "the same, before allowing for harder topics (%)", 100, 1, None))
    else:
        shown.append(("pull", "sway (points)", 100, 1, None))
    measures: list[tuple[str, str, Estimate | None, int, int, int | None]] = [
        (key, name, results[key], scale, places, rows) for key, name, scale, places, rows in shown
    ]
    if unseen := results["unseen_topics"]:
        cross_validated = {
            "unseen_topics": ("on new topics", unseen["accuracy"]),
            "unseen_control": ("control on known topics", unseen["control"]),
        }
        measures += [
            (key, f"cross-validated accuracy: {name} (%)", value, 100, 1, unseen["rows"])
            for key, (name, value) in cross_validated.items()
        ]
    return ReportTable(
        "results",
        "The classifier's accuracy and its reliance on the topic, with 95% intervals. Rows with "
        "the same id or text count as one draw. n/a: there are no "
        f"such rows, or fewer than {MIN_ROWS} on one side of a comparison.",
        ["measure", "value", "rows"],
        [
            [name, with_interval(value, scale, places), f"{rows:,}" if rows else ""]
            for _, name, value, scale, places, rows in measures
        ],
        [
            {"measure": key, **spread("value", value), "rows": rows}
            for key, _, value, *_, rows in measures
        ],
    )


def _figure(results: ShortcutResults) -> Figure:
    bars = {name: bar for key, (name, _) in _ACCURACIES.items() if (bar := results[key])}

    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        for name, estimate in bars.items():
            value, low, high = (100 * estimate[key] for key in ("value", "low", "high"))
            colour = "C0" if name.startswith("yours") else "0.65"
            axes.barh(name, value, xerr=[[value - low], [high - value]], color=colour)
        axes.set(xlabel="accuracy (%)", xlim=(0, 100))
        axes.invert_yaxis()

    caption = "Your classifier beside two that never read the style, with 95% intervals."
    return Figure("accuracy", caption, (6.5, 2.3), draw)
