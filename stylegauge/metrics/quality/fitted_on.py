"""Whether `quality` was fitted on the ratings of some outputs. Its fit to those proves little."""

import json
from collections.abc import Iterable
from pathlib import Path

from stylegauge.files.storage import fingerprint
from stylegauge.text.normalisation import normalised

MARKS = Path(__file__).with_name("fitted_on.json")
# Another system may write a few of the same outputs, as the human rewrite does on Yelp.
_MANY = 0.25


def marks(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """Short hashes of one (source, output) in eight, chosen by the hash. They keep no text."""
    letters = (["".join(filter(str.isalnum, normalised(text))) for text in pair] for pair in pairs)
    return sorted({each[:8] for each in map(fingerprint, letters) if each[0] in "01"})


def was_fitted_on(pairs: Iterable[tuple[str, str]]) -> bool:
    """`pairs` are the source and the output of everything that was rated."""
    probes = marks(pairs)
    return len(set(probes) & set(json.loads(MARKS.read_text()))) > _MANY * len(probes)
