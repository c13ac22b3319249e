"""Words for the audit's own checks, in any script. Scores use sacrebleu's tokenizers."""

import re

# Thai, Lao, Myanmar, Khmer, kana and Han have no spaces, so each character stands for a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# \w leaves out combining marks, and would cut an Indic word at each vowel sign.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[{_MARKS}])+")


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def is_unspaced(text: str) -> bool:
    return len(re.findall(f"[{_UNSPACED}]", text)) > len(text) / 3


def without_case_and_punctuation(text: str) -> str:
    return ("" if is_unspaced(text) else " ").join(words(text))
