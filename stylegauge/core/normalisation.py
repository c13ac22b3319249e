"""One casing and one tokenisation for text, however a corpus or a model wrote it."""

import re
import unicodedata

_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("‘’‛`´", "'") | dict.fromkeys("“”„«»", '"') | dict.fromkeys("–—", "-")
)
_NEGATED = "do|does|did|is|are|was|were|has|have|had|would|could|should|must|need|ca|wo|ai|sha"
_PRONOUNS = "i|you|he|she|it|we|they|that|there|here|what|who|let"
# In this order. Each joins what some tokeniser has split.
_JOINS = [
    (re.compile(pattern), joined)
    for pattern, joined in (
        (r"''", '"'),
        (r" ?n ?' ?t\b", "n't"),
        (r"(?<=\w) ?' ?(s|m|d|re|ve|ll)\b", r"'\1"),
        # Some corpora have a space in place of the apostrophe.
        (rf"\b({_NEGATED})n t\b", r"\1n't"),
        (rf"\b({_PRONOUNS}) (s|m|d|re|ve|ll)\b(?![.'/-]\w)", r"\1'\2"),
        (r"\b(can) (not)\b|\b(gon|wan) (na)\b|\b(got) (ta)\b", r"\1\2\3\4\5\6"),
        (r"(?<=\d) ([.:]) (?=\d\d\b)", r"\1"),
        (r"(?<=[(\[$#@]) | (?=[.,!?;:)\]%])", ""),
        (r"(?<=\w) ?([/-]) ?(?=\w)", r"\1"),  # a tokenised hyphen cannot be told from a dash
        (r"(?<=[^\W\d_]{2}[.,!?;:])(?=[^\W\d_]{2})(?![\w.]*\.?(com|org|net)\b)", " "),
        (r'" ?([^"]*?) ?"', r' "\1" '),
        (r"(?<=s) '(?!\w)", "'"),
        (r"(?:^| )' ([^']+?) ?'(?!\w)", r" '\1'"),
        (r" (?=[.,!?;:)\]])", ""),
    )
]


def normalised(text: str) -> str:
    """In lower case, with plain quotes, and with punctuation and contractions set as in prose."""
    text = " ".join(unicodedata.normalize("NFKC", text.translate(_PLAIN_MARKS)).lower().split())
    for pattern, joined in _JOINS:
        text = pattern.sub(joined, text)
    return " ".join(text.split())
