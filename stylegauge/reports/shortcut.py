"""The report of `shortcut`."""

from collections import Counter
from typing import Any

import pyarrow as pa

from stylegauge.core.cross_overlap import RULED_OUT_DROP
from stylegauge.core.topic_reliance import MIN_ROWS, shows_reliance
from stylegauge.reports.document import Block, Document, Figure, Paragraph, Section, Table
from stylegauge.reports.numbers import counted, number, spread, with_interval
from stylegauge.reports.provenance import provenance_table

_ACCURACIES = {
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
    "label's accuracy in topics where it is the majority, less that where it is not. The pull is "
    "how much more often a label is given in the topics that draw it than in the others, with the "
    "true labels balanced. Both are near 0 for a classifier that ignores the topic."
)
_CREDIT = (
    "α is that of Liu, Du, Xu and He, “Style or Content? Evaluating Style Classifiers with "
    "Controlled Content Overlap”, taken over topics. The other measures are stylegauge's."
)


def shortcut_document(results: dict[str, Any], rows: pa.Table | None) -> Document:
    scores: list[Block] = [Paragraph(_TERMS), _measures_table(results), _figure(results)]
    sections = [Section("Results", scores)]
    if rows is not None:
        sections.append(Section("Topics", [_topics_table(rows)]))
    recorded = provenance_table(results, ["settings", "data", "versions"])
    sections.append(Section("Method", [Paragraph(_CREDIT), recorded]))
    column = results["settings"]["topic"]
    subtitle = (
        f"{counted(results['rows']['all'], 'prediction')} in {counted(results['topics'], 'topic')}"
        f", {f'from the column {column}' if column else 'found in the text'}"
    )
    return Document("Did the classifier learn the topic?", subtitle, _verdict(results), sections)


def _measures_table(results: dict[str, Any]) -> Table:
    counts = results["rows"]
    shown = [
        ("alpha", "α of the data", 1, 3, counts["all"]),
        ("alpha_shuffled", "α with shuffled labels", 1, 3, counts["all"]),
        *(
            (key, f"accuracy: {name} (%)", 100, 1, counts[of])
            for key, (name, of) in _ACCURACIES.items()
        ),
        ("gap", "gap (points)", 100, 1, None),
        ("pull", "pull (points)", 100, 1, None),
    ]
    return Table(
        "results",
        "With 95% intervals; rows with the same id or text count as one draw. n/a: there are no "
        f"such rows, or for the gap and the pull fewer than {MIN_ROWS} on one side.",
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


def _figure(results: dict[str, Any]) -> Figure:
    bars = {name: results[key] for key, (name, _) in _ACCURACIES.items() if results[key]}

    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        for name, estimate in bars.items():
            value, low, high = (100 * estimate[key] for key in ("value", "low", "high"))
            colour = "C0" if name.startswith("yours") else "0.65"
            axes.barh(name, value, xerr=[[value - low], [high - value]], color=colour)
        axes.set(xlabel="accuracy (%)", xlim=(0, 100))
        axes.invert_yaxis()

    caption = "Your classifier beside two that never read the style, with 95% intervals."
    return Figure("accuracy", caption, (6.5, 2.3), draw)


def _topics_table(rows: pa.Table) -> Table:
    """Topics may be named by words of the text, so they are not in results.json."""
    topics: dict[str, list[dict[str, Any]]] = {}
    for row in rows.select(["topic", "label", "prediction", "correct"]).to_pylist():
        topics.setdefault(row["topic"], []).append(row)
    records: list[dict[str, Any]] = []
    for topic, own in sorted(topics.items(), key=lambda item: (-len(item[1]), item[0])):
        label, count = Counter(sorted(row["label"] for row in own)).most_common(1)[0]
        records.append(
            {"topic": topic, "majority": label, "rows": len(own), "labelled": count / len(own)}
            | {"predicted": sum(row["prediction"] == label for row in own) / len(own)}
            | {"accuracy": sum(row["correct"] for row in own) / len(own)}
        )
    shares = ("labelled", "predicted", "accuracy")
    return Table(
        "topics",
        f"The largest topics, up to {_TOPICS_SHOWN}: the share of rows labelled with the majority "
        "label, and predicted to have it. The CSV file has every topic.",
        ["topic", "majority", "rows", *(f"{name} (%)" for name in shares)],
        [
            [r["topic"][:80], r["majority"], f"{r['rows']:,}", *(number(r[s], 100) for s in shares)]
            for r in records[:_TOPICS_SHOWN]
        ],
        records,
        text_columns=2,
    )


def _verdict(results: dict[str, Any]) -> list[Paragraph]:
    overall, topic_only, usual = (
        f"{results[key]['value']:.0%}"
        for key in ("accuracy", "topic_only_accuracy", "majority_accuracy")
    )
    scores = (
        f"It scores {overall}; the topic alone gives {topic_only}, and the commonest label {usual}."
    )
    meanings = {
        "gap": "A label's accuracy is {} points higher in topics where it is the majority.",
        "pull": "A label is given {} points more often in some topics, whatever the true one.",
    }
    signs = [
        meaning.format(with_interval(results[key], 100))
        for key, meaning in meanings.items()
        if shows_reliance(results[key])
    ]
    limit = f"{RULED_OUT_DROP * 100:.0f} points"
    lead, tone, detail = {
        "shortcut": ("The predictions follow the topic.", "bad", " ".join(signs)),
        "no_shortcut": (
            "No topic shortcut was found.",
            "good",
            f"On average, these topics sway it by less than {limit}. One small topic, or "
            "others, still might.",
        ),
        "confounded": (
            "These rows cannot tell style from topic.",
            "unsure",
            "Topic and label go together too closely. Add rows whose label goes against their "
            "topic.",
        ),
        "nothing_learned": (
            "The classifier learned neither style nor topic.",
            "unsure",
            "That is not clearly above guessing. Check the columns and --label-map.",
        ),
        "too_small": (
            "There are too few rows to tell.",
            "unsure",
            f"A sway of {limit} by the topic is neither shown nor ruled out. Give more rows, in "
            "topics that hold several labels.",
        ),
    }[results["verdict"]]
    paragraphs = [Paragraph(f"{scores} {detail}", lead, tone)]
    if not results["settings"]["topic"]:
        paragraphs.append(
            Paragraph(
                "The topics were found from the words. If those that name them in the report are "
                "words of the style itself, such as “great” for sentiment, give a --topic column."
            )
        )
    return paragraphs
