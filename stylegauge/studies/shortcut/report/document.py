"""The report of `shortcut`."""

from typing import TYPE_CHECKING, Literal

from stylegauge.render.document import Block, Document, Figure, Paragraph, ReportTable, Section
from stylegauge.render.numbers import counted, spread, with_interval
from stylegauge.render.provenance import provenance_table
from stylegauge.stats.topic_confounding import MIN_ROWS
from stylegauge.studies.shortcut.report.remedies import remedy_blocks
from stylegauge.studies.shortcut.report.topics import (
    detector_blocks,
    largest_excess,
    topics_table,
    with_titles,
)
from stylegauge.studies.shortcut.report.verdict import shortcut_verdict
from stylegauge.studies.shortcut.report.words import words_blocks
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
    "α is 1 where the topic says nothing about the label, and 0 where it gives the label away. "
    "Small topics lower it by chance, so read it beside α with shuffled labels. The gap is a "
    "label's accuracy in topics where it is the majority, less that where it is not."
)
_PULL = (
    "The pull decides the verdict. It is the share of rows on which the prediction follows the "
    "topic: the predicted label would not have been given to a text with the same true label in a "
    "topic that does not draw it. The lean is that share before allowing for harder topics whose "
    "errors all go one way. Both are near 0 for a classifier that treats all topics alike."
)
_PULL_IN_POINTS = (
    "The pull is how much more often a label is given in the topics that draw it than in the "
    "others, with the true labels balanced. An earlier version computed this result, and its pull "
    "is too small where there are more than two labels. Run stylegauge shortcut again."
)
_CREDIT = (
    "α is that of Liu, Du, Xu and He, “Style or Content? Evaluating Style Classifiers with "
    "Controlled Content Overlap”, taken over topics."
)
_METHOD = (
    "The pull is a cross-fitted attributable risk, from Mantel–Haenszel risk differences with the "
    "true label as the stratum."
)


def shortcut_document(results: ShortcutResults, rows: "pa.Table | None") -> Document:
    """Without `rows`, the report has no section on the topics."""
    if rows is not None:
        results = with_titles(results, rows["topic"].to_pylist())
    is_in_rows = results["pull_unit"] == "rows"
    meaning, method = (_PULL, [_CREDIT, _METHOD]) if is_in_rows else (_PULL_IN_POINTS, [_CREDIT])
    terms: list[Block] = [Paragraph(meaning), Paragraph(_TERMS)]
    further = {
        "Scores by topic": detector_blocks(results),
        "Words": words_blocks(results, rows),
        "Remedies": remedy_blocks(results),
    }
    sections = [Section("Results", [*terms, _measures_table(results), _figure(results)])]
    sections += [Section(title, blocks) for title, blocks in further.items() if blocks]
    if rows is not None:
        has_excess = is_in_rows and results["reason"] in ("pull", "one_way")
        largest = largest_excess(rows) if has_excess else []
        sections.append(Section("Topics", [*largest, topics_table(rows)]))
    recorded = provenance_table(results, ["settings", "data", "versions"])
    sections.append(Section("Method", [Paragraph(" ".join(method)), recorded]))
    column = None if results["settings"]["topics_found"] else results["settings"]["topic"]
    subtitle = (
        f"{counted(results['rows']['all'], 'prediction')} in {counted(results['topics'], 'topic')}"
        f", {f'from the column {column}' if column else 'found in the text'}"
    )
    verdict = shortcut_verdict(results)
    return Document("Did the classifier learn the topic?", subtitle, verdict, sections)


def _measures_table(results: ShortcutResults) -> ReportTable:
    counts = results["rows"]
    shown: list[tuple[_Measure, str, int, int, int | None]] = [
        ("alpha", "α of the data", 1, 3, counts["all"]),
        ("alpha_shuffled", "α with shuffled labels", 1, 3, counts["all"]),
        *(
            (key, f"accuracy: {name} (%)", 100, 1, counts[of])
            for key, (name, of) in _ACCURACIES.items()
        ),
        ("gap", "gap (points)", 100, 1, None),
    ]
    if results["pull_unit"] == "rows":
        shown += [(key, f"{key} (% of rows)", 100, 1, None) for key in ("pull", "lean")]
    else:
        shown.append(("pull", "pull (points)", 100, 1, None))
    return ReportTable(
        "results",
        "With 95% intervals; rows with the same id or text count as one draw. n/a: there are no "
        f"such rows, or fewer than {MIN_ROWS} on one side of a comparison.",
        ["measure", "value", "rows"],
        [
            [name, with_interval(results[key], scale, places), f"{rows:,}" if rows else ""]
            for key, name, scale, places, rows in shown
        ],
        [
            {"measure": key, **spread("value", results[key]), "rows": rows}
            for key, *_, rows in shown
        ],
        in_terminal=True,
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
