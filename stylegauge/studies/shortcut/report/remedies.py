"""What the report of `shortcut` advises, and the measurements behind that."""

import shlex
from collections.abc import Mapping

from stylegauge.render.document import Block, Paragraph
from stylegauge.render.numbers import counted, listed, with_interval
from stylegauge.render.remedies import remedies_table
from stylegauge.studies.shortcut.results import ShortcutResults

_MORE_ROWS = "The surest cure is training rows of each label from the other labels' topics."
_NOT_TRIED = {
    "no_training_texts": "A remedy is trained on your training texts and tested on your held-out "
    "ones. Give the training rows with --train, or a --dataset.",
    "none_applies": f"None of the quick classifiers can be trained on these rows. {_MORE_ROWS}",
}


def remedy_verdict(results: ShortcutResults) -> list[Paragraph]:
    """A remedy is recommended only where it was seen to help."""
    remedies = results["remedies"]
    if remedies["status"] == "no_sign" and results["verdict"] == "confounded":
        text = "These held-out rows could not show whether one helps, nor which words are to blame."
        return [Paragraph(text, "No remedy was tried.")]
    if remedies["status"] in ("no_sign", "skipped"):
        return []
    if remedies["status"] != "tried":
        return [Paragraph(_NOT_TRIED[remedies["status"]], "No remedy could be tried.")]
    if (name := remedies["recommended"]) is None:
        return [Paragraph(_why_none(results), "No remedy was shown to help.", "unsure")]
    best = remedies["tried"][name]
    assert results["balanced_accuracy"] is not None
    text = (
        "Trained on your training rows, it takes the accuracy (with every label weighted equally "
        "in every topic) from "
        f"{results['balanced_accuracy']['value']:.0%} to {best['balanced_accuracy']['value']:.0%}, "
        f"a change of {with_interval(best['gain'], 100, 0)} points"
    )
    if results["pull"] and best["pull"]:
        text += ". The share of predictions that follow the topic goes from "
        text += f"{results['pull']['value']:.0%} to {best['pull']['value']:.0%}"
    text += "."
    if remedies["shortcut_remains"]:
        text += " So part of the shortcut remains."
    if remedies["rows_reward_shortcut"]:
        text += (
            f" Plain accuracy falls from {results['accuracy']['value']:.0%} to "
            f"{best['accuracy']['value']:.0%}, as these held-out rows reward the shortcut."
        )
    text += " The report has the command that trains it."
    return [Paragraph(text, f"The “{name}” classifier helps.", "good")]


def _why_none(results: ShortcutResults) -> str:
    tried = results["remedies"]["tried"]
    name = max(tried, key=lambda name: tried[name]["gain"]["value"])
    text = (
        f"We tried {counted(len(tried), 'other classifier')} on your data ({listed(list(tried))}). "
        "None was clearly better."
    )
    before = results["pull"]
    lower = {
        other: after["value"]
        for other, remedy in tried.items()
        if (after := remedy["pull"]) and remedy["reason"] == "relies_less_at_a_cost"
    }
    if before and lower:
        name = max(lower, key=lambda name: tried[name]["gain"]["value"])
        gain = tried[name]["gain"]
        text += (
            f" With {name}, {lower[name]:.0%} of the predictions follow the topic, against your "
            f"{before['value']:.0%}. It changes the accuracy with topics balanced by "
            f"{with_interval(gain, 100, 0)} points"
        )
        text += ", so more held-out rows may show that it helps." if gain["high"] > 0 else "."
    elif tried[name]["gain"]["value"] > 0 and tried[name]["reason"] == "not_shown":
        text += (
            f" The best, {name}, gained {with_interval(tried[name]['gain'], 100, 0)} points with "
            "topics balanced, and more held-out rows could show whether that is real."
        )
    return f"{text} {_MORE_ROWS}"


def _command(results: ShortcutResults, name: str) -> str:
    config = results["settings"]["config"]
    train = (
        f"accelerate launch -m stylegauge.trainers.classifier --model {name} --dataset DATASET "
        f"--config {shlex.quote(config or 'labelled')} --out DIR"
    )
    if config and results["settings"]["topic"]:
        return f"run {train}"
    topics = "--topic COLUMN" if results["settings"]["topic"] else "--find-topics"
    return (
        f"make a dataset with stylegauge build labelled TABLE {topics} "
        f"--out DATASET. Then run {train}"
    )


def remedy_blocks(results: ShortcutResults) -> list[Block]:
    """The tested model beside itself with words masked, and beside each remedy."""
    tried, masked = results["remedies"]["tried"], results["words"]["masked"]
    if not tried and not masked:
        return []
    outcomes: dict[str, Mapping[str, object]] = {
        "yours": results,
        **({"yours, words masked": masked} if masked else {}),
        **tried,
    }
    caption = (
        "On the same held-out rows. Balanced accuracy, in which the gain is measured, weights the "
        "rows so that topic and label are independent."
    )
    table = remedies_table("remedies", caption, "classifier", outcomes, tried, places=0)
    if (name := results["remedies"]["recommended"]) is None:
        return [table]
    return [table, Paragraph(_command(results, name), f"To use “{name}”:", in_terminal=True)]
