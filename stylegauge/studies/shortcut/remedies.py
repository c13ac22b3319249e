"""Whether another classifier, trained on the user's own rows, does better on the held-out ones."""

from collections.abc import Sequence

from stylegauge.progress import log
from stylegauge.stats.comparison import holm
from stylegauge.stats.intervals import Estimate
from stylegauge.stats.topic_pull import Rows
from stylegauge.studies.shortcut.coding import coded
from stylegauge.studies.shortcut.comparing import balanced_gain, outcome
from stylegauge.studies.shortcut.inputs import Inputs
from stylegauge.studies.shortcut.results import Outcome, Remedies, Remedy
from stylegauge.trainers.classifiers.remedies import try_remedies

_LEVEL = 0.05
_TOLERATED_LOSS = 0.02  # of balanced accuracy, at its lower limit


def measure_remedies(
    inputs: Inputs,
    rows: Rows,
    clusterings: Sequence[Rows],
    tested: Outcome,
    model: str | None,
    seed: int,
) -> Remedies:
    """Of the remedies that help, the one with the lowest pull is recommended.

    The p-values are adjusted by Holm's method for the number of remedies that were tried.
    """
    train = inputs.train_split()
    if train is None or not inputs.held_out.texts:
        return {"status": "no_training_texts", "tried": {}, "recommended": None}
    log.info(f"Trying other classifiers on the {len(train.texts):,} training rows")
    places = coded(train.styles, sorted(set(inputs.held_out.labels)))
    answers = try_remedies(train, inputs.held_out.texts, without=[model] if model else [])
    gains = {name: balanced_gain(rows, places[said]) for name, said in answers.items()}
    tried: dict[str, Remedy] = {}
    for name, p in zip(gains, holm([p for _, p in gains.values()]), strict=True):
        measured = outcome(rows, clusterings, places[answers[name]], seed)
        helps = _helps(tested["pull"], measured["pull"], gains[name][0], p)
        tried[name] = {**measured, "gain": gains[name][0], "p": p, "helps": helps}
    helpful = [name for name in tried if tried[name]["helps"]]
    best = min(helpful, key=lambda name: _rank(tried[name]), default=None)
    return {"status": "tried" if tried else "none_applies", "tried": tried, "recommended": best}


def _helps(before: Estimate | None, after: Estimate | None, gain: Estimate, p: float) -> bool:
    """Surely more accurate with a lower pull, or surely a lower pull at next to no cost."""
    if before is None or after is None or before["low"] <= 0:  # no pull to lower
        return p < _LEVEL
    if p < _LEVEL and after["value"] < before["value"]:
        return True
    return after["high"] < before["low"] and gain["low"] > -_TOLERATED_LOSS


def _rank(remedy: Remedy) -> tuple[float, float]:
    """A pull that may be 0 counts as 0, and the gain then decides."""
    return remedy["pull"]["low"] if remedy["pull"] else 0.0, -remedy["gain"]["value"]
