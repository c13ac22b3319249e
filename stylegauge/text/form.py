"""Signs that outputs are written in another form than the texts that they are scored against."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_HABITS = (
    ("capitals", lambda text: text != text.lower(), lambda text: text.lower() != text.upper()),
    (
        "spaces before punctuation",
        re.compile(r"[^\s.,!?] [.,!?]").search,
        re.compile(r"[^\s.,!?] ?[.,!?]").search,
    ),
    (
        "split contractions (do n't)",
        re.compile(r"\w (n['’]t|['’](s|m|d|re|ve|ll))\b").search,
        re.compile(r"\w ?(n['’]t|['’](s|m|d|re|ve|ll))\b").search,
    ),
)


def form_problem(
    outputs: Sequence[str], others: Sequence[str], name: str, lowercase: bool
) -> str | None:
    """`others` are the texts that the outputs are scored against, and `name` says which."""
    differences = []
    for habit, shows, could_show in _HABITS[lowercase:]:
        chances = [list(filter(could_show, texts)) for texts in (outputs, others)]
        if min(map(len, chances)) >= 3:
            ours, theirs = (np.mean([bool(shows(t)) for t in texts]) for texts in chances)
            if abs(ours - theirs) > 0.3:
                differences.append(
                    f"{habit} in {ours:.0%} of the outputs and {theirs:.0%} of the {name}"
                )
    if not differences:
        return None
    return (
        f"Among the texts that could have them, there are {'; '.join(differences)}. That "
        "moves BLEU and may mislead the judge."
    )


_SPECIAL_TOKENS = "a model's special tokens, such as </s>, <pad> or <think>"
_OPENING = "a chat model's opening, such as “Here is the rewrite:”"
_NOTE = "a note on the rewrite"
# Ordinary text has these now and then, so it takes many more than the test set has.
_WRAPPERS = {
    "a tab, as in source-tab-rewrite lines": re.compile(r"\S\s*\t\s*\S"),
    "a list number or bullet": re.compile(r"^\s*(\d+[.):]|[-*•])\s"),
    "JSON": re.compile(r"^\s*[{\[].*[}\]],?\s*$"),
    "Markdown": re.compile(r"\*\*\w[^*]*\*\*|```|^\s*(#+|>) "),
    _OPENING: re.compile(
        r"(?i)^\W*((sure|certainly|of course|okay)\W+)?(here\W{0,2}(is|are|s)\b[^:]{0,120}"
        r"|(the )?(rewrit\w+|revised|output|answer|response|paraphrase)( \w+){0,2} ?):"
    ),
    _NOTE: re.compile(r"(?i)\S\W+(note|explanation) ?:|let me know if you|hope (this|that) helps"),
}
_QUOTED = re.compile(r"^\s*[\"“'‘].*[\"”'’]\s*$")
# A style may put speech in quotation marks, as newer Bibles do, but not most of its sentences.
_QUOTED_SHARE = 0.25
# No writer types these.
_LEFTOVERS = {
    _SPECIAL_TOKENS: re.compile(
        r"(?i:</?(s|pad|eos|bos|sos|eot|go|sep|cls|mask|think|(start|end)_of_turn|extra_id_\d+)>)"
        r"|<[|｜][^<>\s]{1,40}[|｜]>|\[/?(CLS|SEP|PAD|MASK|EOS|BOS|INST)\]|\b_(PAD|EOS|GO)\b"
    ),
    "the marks of subword pieces, such as @@ or ▁": re.compile(
        r"\S@@( |$)|▁|(^| )Ġ\w|\w ##\w|\w</w>|￭| @[-.,]@ |<0x[0-9A-F]{2}>"
    ),
    "escapes, such as &apos; or \\n": re.compile(
        r"& ?(apos|quot|amp|lt|gt|nbsp|#\d{2,5}|#x[0-9a-fA-F]{2,4}) ?;|-[LR][RSC]B-"
        r"|\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nt\"'])|^b['\"].*['\"]$"
    ),
    "terminal colour codes": re.compile(r"\x1b\["),
}
_WRAPPED_SHARE, _LEFTOVER_SHARE = 0.05, 0.01


class Wrapping(NamedTuple):
    """What a decoder or a script has left in some texts."""

    message: str
    rows: np.ndarray  # a flag per text


def find_wrapping(texts: Sequence[str], name: str, sources: Sequence[str]) -> Wrapping | None:
    """The commonest such thing that the sources do not have, and the rows that hold any."""
    signs = [
        *((sign, pattern, _LEFTOVER_SHARE) for sign, pattern in _LEFTOVERS.items()),
        *((sign, pattern, _WRAPPED_SHARE) for sign, pattern in _WRAPPERS.items()),
        ("quotation marks around the whole line", _QUOTED, _QUOTED_SHARE),
    ]
    present = {}
    for sign, pattern, allowed in signs:
        rows = _matches(pattern, texts)
        if (
            rows.mean() > allowed
            and rows.mean() > 1.5 * _matches(pattern, sources).mean() + allowed
        ):
            present[sign] = rows
    if not present:
        return None
    sign = max(present, key=lambda sign: present[sign].sum())
    return Wrapping(
        f"{present[sign].mean():.0%} of the {name} have {sign}. That is scored as text: give the "
        "rewrite alone.",
        np.any(list(present.values()), axis=0),
    )


def adds_chatter(output: str, source: str) -> bool:
    """Whether it has special tokens, or a chat model's opening or note, that its source lacks."""
    patterns = (_LEFTOVERS[_SPECIAL_TOKENS], _WRAPPERS[_OPENING], _WRAPPERS[_NOTE])
    output = re.sub(r"^\w+:", "", output)  # raters pass over a bare label, such as "Output:"
    return any(pattern.search(output) and not pattern.search(source) for pattern in patterns)


def _matches(pattern: re.Pattern[str], texts: Sequence[str]) -> np.ndarray:
    return np.array([pattern.search(text) is not None for text in texts])


def tidied(text: str) -> str:
    """The same words as an editor would set them: capitals, spacing and a final stop."""
    text = re.sub(r" (?=[.,!?;:)%]|(n['’]t|['’] ?(s|m|d|re|ve|ll))\b)", "", " ".join(text.split()))
    text = re.sub(r"(?<=\w['’]) (?=(t|s|m|d|re|ve|ll)\b)|(?<=[($]) ", "", text)
    text = re.sub(r"(^|[.!?] )\w|\bi\b(?=[ '’])", lambda match: match[0].upper(), text)
    return text + "." * text[-1:].isalnum()
