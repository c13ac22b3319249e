"""What the report of `shortcut` says of the rows and columns that its verdict does not cover."""

import shlex

from stylegauge.render.document import Paragraph
from stylegauge.render.numbers import counted, listed, with_interval
from stylegauge.stats.topic_reliance import shows_reliance
from stylegauge.studies.shortcut.results import OtherColumn, ShortcutResults

_COLUMNS_SHOWN = 12


def followed_columns(results: ShortcutResults) -> list[OtherColumn]:
    """The other columns that would give the verdict `shortcut` as topics."""
    return [each for each in results.get("other_columns", []) if shows_reliance(each["pull"])]


def coverage_verdict(results: ShortcutResults) -> list[Paragraph]:
    """The other columns that could be topics, and the rows that were left out."""
    return [*_other_columns(results), *_left_out(results)]


def _other_columns(results: ShortcutResults) -> list[Paragraph]:
    paragraphs, followed = [], followed_columns(results)
    for each in followed[:_COLUMNS_SHOWN]:
        text = (
            f"Taken for the topic, it has a pull of {with_interval(each['pull'], 100, 0)} percent. "
            f"If it is a topic, that is a shortcut: run again with --topic "
            f"{shlex.quote(each['column'])}."
        )
        lead = f"The predictions follow the column “{each['column']}”."
        paragraphs.append(Paragraph(text, lead, "unsure"))
    rest = [f"“{c['column']}”" for c in results.get("other_columns", []) if c not in followed]
    if len(rest) > _COLUMNS_SHOWN:
        rest[_COLUMNS_SHOWN:] = [f"{len(rest) - _COLUMNS_SHOWN} more"]
    if rest:
        text = (
            f"The verdict does not cover the {'columns' if rest[1:] else 'column'} {listed(rest)}. "
            "To test a column as the topic, name it with --topic."
        )
        paragraphs.append(Paragraph(text))
    return paragraphs


def _left_out(results: ShortcutResults) -> list[Paragraph]:
    if (left_out := results["data"].get("left_out")) is None:
        return []
    kinds = {
        "training row": left_out["in_training"],
        "unscored row": left_out["unscored"],
        "blank text": left_out["no_text"],
    }
    if not (parts := [counted(count, kind) for kind, count in kinds.items() if count]):
        return []
    given = results["rows"]["all"] + sum(kinds.values())
    text = f"Of the {given:,} rows that were given, the test leaves out {listed(parts)}."
    if left_out["in_training"]:
        text += " A model can recall the labels of its training texts, which hides a shortcut."
    return [Paragraph(text)]
