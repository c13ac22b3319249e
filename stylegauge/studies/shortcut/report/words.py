"""What the report of `shortcut` says of the words that carry it."""

from typing import TYPE_CHECKING

from stylegauge.render.document import Block, Paragraph, ReportTable
from stylegauge.render.numbers import counted, listed, number
from stylegauge.studies.shortcut.report.topics import titles
from stylegauge.studies.shortcut.results import ShortcutResults, ShortcutWord
from stylegauge.text.tokens import word_spans

if TYPE_CHECKING:
    import pyarrow as pa

_WORDS_IN_VERDICT, _EXAMPLES, _EXCERPT = 8, 8, 320
_IN_EXCERPTS = (
    " This model gives only labels, so the effect is how often the word changes the label of the "
    "few words around it."
)
_PULL_LEFT = {
    "all": " So deleting them is no cure.",
    "most": " Most of the shortcut therefore lies outside these words.",
    "little": "",
}
_METHOD = (
    "A word is named where it is commoner in a topic than in the others, among texts with the same "
    "true label, and where deleting it moves the model away from a label that this topic draws. "
    "The held-out rows helped to choose the words, so masking may do a little less on new rows."
)


def words_verdict(results: ShortcutResults) -> list[Paragraph]:
    """The first words, and what masking all of them does."""
    words = results["words"]
    if words["status"] in ("no_sign", "skipped"):
        return []
    if words["status"] == "no_model":
        return [Paragraph("To learn which words are to blame, give the model itself with --model.")]
    if not words["screened"]:
        text = (
            "No word is surely commoner in a topic that draws a label. More texts, such as the "
            "training rows, may show some."
        )
        return [Paragraph(text, "No single word stands out.")]
    if (masked := words["masked"]) is None:
        text = (
            "No word was shown to be both tied to a topic and moving the prediction. The cause may "
            "be many rare words, or the length or punctuation of the texts."
        )
        return [Paragraph(text, "No single word stands out.")]
    by_label: dict[str, list[str]] = {}
    for word in words["named"][:_WORDS_IN_VERDICT]:
        by_label.setdefault(word["label"], []).append(f"“{word['word']}”")
    first = "; ".join(f"{listed(some)} towards “{label}”" for label, some in by_label.items())
    before, after = results["pull"], masked["pull"]
    changes = [
        f"accuracy from {results['accuracy']['value']:.0%} to {masked['accuracy']['value']:.0%}"
    ]
    rest = ""
    assert results["balanced_accuracy"] is not None
    balanced = "from {:.0%} to {:.0%}".format(
        results["balanced_accuracy"]["value"], masked["balanced_accuracy"]["value"]
    )
    if before and after and words["pull_left"]:
        changes.insert(
            0,
            f"the share of predictions that follow the topic from {before['value']:.0%} to "
            f"{after['value']:.0%}",
        )
        rest = _PULL_LEFT[words["pull_left"]]
    else:
        changes.append(f"that with topics balanced {balanced}")
    if words["rows_reward_shortcut"]:  # the plain figure alone would mislead
        rest += (
            " These held-out rows reward the shortcut: with topics balanced, accuracy goes "
            f"{balanced}."
        )
    text = (
        f"These move the prediction most: {first}. Masking the "
        f"{counted(len(words['named']), 'named word')} takes {', and '.join(changes)}.{rest}"
    )
    return [Paragraph(text, "Words of the topics.")]


def words_blocks(results: ShortcutResults, rows: "pa.Table | None") -> list[Block]:
    """The table of words and, with `rows`, texts on which they misled the model."""
    words = results["words"]
    if not (named := words["named"]):
        return []
    table = ReportTable(
        "words",
        "The words that carry the shortcut, the most important first. The shares are of the texts "
        "with other labels that hold the word. The effect is how much it raises the probability of "
        "the labels that its topic draws." + _IN_EXCERPTS * words["in_excerpts"],
        ["word", "topic", "towards", "in the topic (%)", "elsewhere (%)", "effect (points)"],
        [
            [w["word"], w["topic"], w["label"]]
            + [number(share, 100) for share in (w["in_topic"], w["elsewhere"], w["push"])]
            for w in named
        ],
        named,
        text_columns=3,
    )
    return [Paragraph(_METHOD), table, *(_examples(named, rows) if rows is not None else [])]


def _examples(named: list[ShortcutWord], rows: "pa.Table") -> list[Block]:
    """For each of the first words, a wrongly labelled text of its topic."""
    titled = titles(rows["topic"].to_pylist())
    errors = [row for row in rows.to_pylist() if not row["correct"]]
    records: list[dict[str, str]] = []
    for word in named:
        alike = {other["word"] for other in named if other["label"] == word["label"]}
        for row in errors:
            if (titled[row["topic"]], row["prediction"]) == (word["topic"], word["label"]) and (
                spans := word_spans(row["text"], {word["word"]})
            ):
                shown = {"topic": word["topic"], "label": row["label"], "prediction": word["label"]}
                records.append({**shown, "text": _excerpt(row["text"], spans[0][0], alike)})
                errors.remove(row)
                break
        if len(records) == _EXAMPLES:
            break
    if not records:
        return []
    caption = (
        "Held-out texts that the model got wrong. The words that push it towards its answer are "
        "marked »like this«."
    )
    cells = [list(record.values()) for record in records]
    return [ReportTable("examples", caption, list(records[0]), cells, records, text_columns=4)]


def _excerpt(text: str, around: int, marked: set[str]) -> str:
    start = max(min(around - _EXCERPT // 2, len(text) - _EXCERPT), 0)
    end, pieces, place = start + _EXCERPT, ["…" * (start > 0)], start
    for begin, stop in word_spans(text, marked):
        if start <= begin and stop <= end:
            pieces += [text[place:begin], f"»{text[begin:stop]}«"]
            place = stop
    return " ".join("".join([*pieces, text[place:end], "…" * (end < len(text))]).split())
