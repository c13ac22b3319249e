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
    (re.compile(pattern, re.IGNORECASE), joined)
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
    """As `detokenised`, and in lower case."""
    return detokenised(unicodedata.normalize("NFKC", text.translate(_PLAIN_MARKS)).lower())


def detokenised(text: str) -> str:
    """With plain quotes, and with punctuation and contractions set as in prose."""
    text = " ".join(unicodedata.normalize("NFKC", text.translate(_PLAIN_MARKS)).split())
    for pattern, joined in _JOINS:
        text = pattern.sub(joined, text)
    return " ".join(text.split())


def canonical(text: str, keep_case: bool = False) -> str:
    """The form in which fitted models read a text. Some corpora mask their numbers."""
    unmasked = re.sub(r"(?i)_num_|num_extend", "2", text)
    return detokenised(unmasked) if keep_case else normalised(unmasked)


def composed(text: str) -> str:
    """One spelling for texts that Unicode calls the same, such as é as one character or two."""
    return unicodedata.normalize("NFC", text)
