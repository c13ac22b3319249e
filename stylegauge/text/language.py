"""The languages of some texts, and which of them the default models know."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any

from stylegauge.errors import UserError
from stylegauge.stats.sampling import seeded_sample

ENGLISH = ("en",)
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_LANGUAGE_MODEL = "FacebookAI/xlm-roberta-base"
# The languages on which the encoder's authors trained it, and Amharic, in which `quality` was
# fitted and checked. The language model knows them too.
_CODES = """am ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko
ku lt lv mk mn mr ms my nb nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"""
KNOWN = frozenset(_CODES.split())
_MOST_TEXTS = 300
_FOREIGN = 0.01  # a short or slangy text may be in doubt, but is seldom this unlikely
_MOST_FOREIGN = 0.1
_TRANSLATED, _SHORTEST = 1e-4, 20  # of a single text, which must have so many characters
# The default models of the metrics, without their owners, as the Hub also takes older names.
_KNOWN_TO = {
    "all-MiniLM-L6-v2": ENGLISH,
    "distilgpt2": ENGLISH,
    "roberta-large": ENGLISH,
    MULTILINGUAL_ENCODER.rpartition("/")[2]: KNOWN,
    MULTILINGUAL_LANGUAGE_MODEL.rpartition("/")[2]: KNOWN,
}


def languages_known_to(model: str) -> Collection[str] | None:
    """None for any model that is no default, as a name does not tell its languages."""
    return _KNOWN_TO.get(model.partition("@")[0].rpartition("/")[2])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _chances(text: str) -> dict[str, float]:
    return dict(_identifier().rank(text.lower()))


def _sampled(texts: Iterable[str]) -> list[dict[str, float]]:
    distinct = [text for text in dict.fromkeys(texts) if any(map(str.isalpha, text))]
    return [_chances(distinct[row]) for row in seeded_sample(distinct, _MOST_TEXTS)]


def languages_of(texts: Iterable[str], given: str | None = None) -> tuple[str, ...]:
    """The fewest languages, commonest first, that account for nine texts in ten.

    `given` is the user's code, such as "de" or "pt-BR", or several with commas between them.
    """
    if given is not None:
        return tuple(dict.fromkeys(map(_code, given.split(","))))
    left = _sampled(texts)
    allowed, found = _MOST_FOREIGN * len(left), list[str]()
    while len(left) > allowed:
        possible = Counter(code for each in left for code, p in each.items() if p >= _FOREIGN)
        likeliest = sum(map(Counter, left), Counter[str]())
        # Of a few short texts, English is the safest guess.
        is_english = not found and len(left) - possible["en"] <= allowed
        found.append("en" if is_english else likeliest.most_common(1)[0][0])
        left = [each for each in left if each[found[-1]] < min(_FOREIGN, max(each.values()))]
    return tuple(found) or ENGLISH


def _code(written: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(written.strip().replace("-", "_")).language)
    except (UnknownLocaleError, ValueError):
        raise UserError(
            f"{written!r} is no code of a language. Give one such as en, de or zh."
        ) from None


def name_of(language: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(language, language))


def is_in(texts: Iterable[str], languages: Collection[str]) -> bool:
    """Whether nine texts in ten may be in one of these languages."""
    sample = _sampled(texts)
    foreign = sum(all(each.get(code, 0) < _FOREIGN for code in languages) for each in sample)
    return foreign <= _MOST_FOREIGN * len(sample)


def is_translated(source: str, output: str, languages: Sequence[str]) -> bool:
    """Whether an output has surely left the language of its source, with most of its words."""
    said = output.split()
    if len(output) < _SHORTEST or len(set(said) & set(source.split())) > len(said) / 4:
        return False
    before, after = _chances(source), _chances(output)
    own = max(languages, key=lambda code: before.get(code, 0))
    return before.get(own, 0) > _FOREIGN and after[own] < _TRANSLATED
