"""Whether texts are in English, for the models that know no other language."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from stylegauge.stats.sampling import seeded_sample

_MOST_TEXTS = 300
_FOREIGN = 0.01  # a short or slangy English text may be in doubt, but is seldom this unlikely
_MOST_FOREIGN = 0.1
# The default models of the metrics, without their owners, as the Hub also takes older names.
_ENGLISH_MODELS = (
    *("all-MiniLM-L6-v2", "nli-MiniLM2-L6-H768", "distilgpt2", "bert-base-uncased"),
    "distilbert-base-uncased-finetuned-sst-2-english",
)


def is_english_only(model: str) -> bool:
    """False for any model that is no default, as a name does not tell its languages."""
    return model.partition("@")[0].rpartition("/")[2] in _ENGLISH_MODELS


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def looks_english(texts: Iterable[str]) -> bool:
    """False too for a mixture in which over a tenth of the texts are in another language."""
    distinct = [text for text in dict.fromkeys(texts) if any(map(str.isalpha, text))]
    sample = [distinct[row].lower() for row in seeded_sample(distinct, _MOST_TEXTS)]
    foreign = sum(dict(_identifier().rank(text))["en"] < _FOREIGN for text in sample)
    return foreign <= _MOST_FOREIGN * len(sample)
