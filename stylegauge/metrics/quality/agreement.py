"""What is known of the agreement of `quality` with people, and on whose ratings it was fitted."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from stylegauge.files.storage import fingerprint
from stylegauge.text.language import name_of
from stylegauge.text.normalisation import normalised

MARKS = Path(__file__).with_name("fitted_on.json")
# Another system may write a few of the same outputs, as the human rewrite does on Yelp.
_MANY = 0.25
# By kind of style and language: the lowest Spearman's ρ with people's ratings of single outputs, on
# sources that it was not fitted on. benchmarks/human_agreement.py prints them.
_AGREEMENT = {
    "detox": {"am": 0.50, "ar": 0.50, "de": 0.46, "en": 0.43, "hi": 0.51, "ru": 0.40, "zh": 0.38},
    "sentiment": {"en": 0.36},
    "simple": {"en": 0.52},
}
_TASKS = {
    "detox": "detoxification",
    "sentiment": "a change of sentiment",
    "simple": "simplification",
}


def standing(languages: Sequence[str], kinds: Collection[str]) -> str:
    """How far it has been checked against people here, in a sentence."""
    names = " and ".join(map(name_of, languages))
    found = [_AGREEMENT.get(kind, {}).get(code) for kind in kinds for code in languages]
    if None not in found:
        task, least = " and ".join(_TASKS[kind] for kind in kinds), min(filter(None, found))
        return (
            f"For {task} in {names}, it is only a rough guide to single outputs: its rank "
            f"correlation with people was at least {least:.2f}, where 1 is perfect."
        )
    if set(kinds) == {"other"} and set(languages) == {"en"}:
        return (
            "For this style, only its view of content and fluency has been checked against people."
        )
    return f"It has not been checked against people for this style in {names}, so read a sample."


def marks(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """Short hashes of one (source, output) in eight, chosen by the hash. They keep no text."""
    letters = (["".join(filter(str.isalnum, normalised(text))) for text in pair] for pair in pairs)
    return sorted({each[:8] for each in map(fingerprint, letters) if each[0] in "01"})


def was_fitted_on(pairs: Iterable[tuple[str, str]]) -> bool:
    """`pairs` are the source and the output of all that was rated. A fit to those proves little."""
    probes = marks(pairs)
    return len(set(probes) & set(json.loads(MARKS.read_text()))) > _MANY * len(probes)
