"""The report of `shortcut`."""

from collections import Counter
from typing import TYPE_CHECKING, Literal, TypedDict

from stylegauge.render.document import Block, Document, Figure, Paragraph, ReportTable, Section
from stylegauge.render.numbers import counted, number, spread, with_interval
from stylegauge.render.provenance import provenance_table
from stylegauge.stats.topic_pull import MIN_ROWS
from stylegauge.studies.shortcut.report.remedies import remedy_blocks
from stylegauge.studies.shortcut.report.topic_names import titles, with_titles
from stylegauge.studies.shortcut.report.topics import detector_blocks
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
_TOPICS_SHOWN = 50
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
_FIRST_PULL = (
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


class _TopicRecord(TypedDict):
    topic: str
    majority: str | None
    rows: int
    labelled: float | None
    predicted: float | None
    accuracy: float


def shortcut_document(results: ShortcutResults, rows: "pa.Table | None") -> Document:
    """Without `rows`, the report has no section on the topics."""
    if rows is not None:
        results = with_titles(results, rows["topic"].to_pylist())
    pull, method = (_PULL, [_CREDIT, _METHOD]) if "lean" in results else (_FIRST_PULL, [_CREDIT])
    scores: list[Block] = [
        Paragraph(pull),
        Paragraph(_TERMS),
        _measures_table(results),
        _figure(results),
    ]
    further = {
        "Scores by topic": detector_blocks(results),
        "Words": words_blocks(results, rows),
        "Remedies": remedy_blocks(results),
    }
    sections = [Section("Results", scores)]
    sections += [Section(title, blocks) for title, blocks in further.items() if blocks]
    if rows is not None:
        is_pulled = results.get("reason") in ("pull", "one_way")
        strongest = _strongest_pull(rows) if is_pulled else []
        sections.append(Section("Topics", [*strongest, _topics_table(rows)]))
    recorded = provenance_table(results, ["settings", "data", "versions"])
    sections.append(Section("Method", [Paragraph(" ".join(method)), recorded]))
    column = None if results["settings"].get("topics_found") else results["settings"]["topic"]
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
        ("pull", "pull (% of rows)" if "lean" in results else "pull (points)", 100, 1, None),
    ]
    if "lean" in results:
        shown.append(("lean", "lean (% of rows)", 100, 1, None))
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


def _strongest_pull(rows: "pa.Table") -> list[Block]:
    """The mistake that a topic has most in excess of the same label's rows in other topics."""
    topics, labels, said = (rows[name].to_pylist() for name in ("topic", "label", "prediction"))
    in_topic, in_all = Counter(zip(topics, labels, strict=True)), Counter(labels)
    answers = Counter(zip(labels, said, strict=True))
    candidates = []
    for (topic, label, answer), count in Counter(zip(topics, labels, said, strict=True)).items():
        size = in_topic[topic, label]
        if answer != label and size < in_all[label]:
            elsewhere = (answers[label, answer] - count) / (in_all[label] - size)
            if (excess := count - size * elsewhere) > 0:
                candidates.append((excess, topic, label, answer, count, size, elsewhere))
    if not candidates:
        return []
    _, topic, label, answer, count, size, elsewhere = max(candidates)
    text = (
        f"The topic “{topic[:80]}” pulls most, towards the label “{answer}”. That is the "
        f"prediction for {count:,} of its {counted(size, 'row')} labelled “{label}” "
        f"({count / size:.0%}), and for {elsewhere:.0%} of such rows in the other topics."
    )
    return [Paragraph(text)]


def _topics_table(rows: "pa.Table") -> ReportTable:
    """Topics may be named by words of the text, so they are not in results.json."""
    topics: dict[str, list[tuple[str, str, bool]]] = {}
    columns = (rows[name].to_pylist() for name in ("topic", "label", "prediction", "correct"))
    for topic, label, prediction, is_correct in zip(*columns, strict=True):
        topics.setdefault(topic, []).append((label, prediction, is_correct))
    records: list[_TopicRecord] = []
    titled = titles(topics)
    for topic, members in sorted(topics.items(), key=lambda item: (-len(item[1]), item[0])):
        labels, predictions, correct = zip(*members, strict=True)
        (label, count), *others = Counter(labels).most_common(2)
        is_tied = bool(others) and others[0][1] == count
        records.append(
            {
                "topic": topic,
                "majority": None if is_tied else label,
                "rows": len(members),
                "labelled": None if is_tied else count / len(members),
                "predicted": None if is_tied else predictions.count(label) / len(members),
                "accuracy": sum(correct) / len(members),
            }
        )
    shares = ("labelled", "predicted", "accuracy")
    return ReportTable(
        "topics",
        f"The largest topics, up to {_TOPICS_SHOWN}: the share of rows labelled with the majority "
        "label, and predicted to have it. A topic whose commonest labels are tied has none. The "
        "CSV file has every topic.",
        ["topic", "majority", "rows", *(f"{name} (%)" for name in shares)],
        [
            [
                titled[r["topic"]],
                r["majority"] or "(none)",
                f"{r['rows']:,}",
                *(number(r[s], 100) for s in ("labelled", "predicted", "accuracy")),
            ]
            for r in records[:_TOPICS_SHOWN]
        ],
        records,
        text_columns=2,
    )
