"""Ten words are planted as a shortcut among real text, and `shortcut` must name them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import stylegauge
from tests.acceptance.topic_corpora import CORPORA
from tests.support import needs_shared

pytestmark = [
    pytest.mark.acceptance,
    needs_shared,
]
PLANTED = (
    ("walrus", "tundra", "glacier", "sledge", "igloo"),
    ("papaya", "lagoon", "parrot", "monsoon", "toucan"),
)
ALL_PLANTED = {*PLANTED[0], *PLANTED[1]}


def planted_corpus(name, seed, real_topics):
    """Confounded training rows and even held-out rows, each with some of its topic's words.

    With `real_topics`, the planted words compete with the topics' own.
    """
    generator, rows = np.random.default_rng([seed, 1]), pd.DataFrame(CORPORA[name]())
    if not real_topics:
        rows["topic"] = generator.integers(2, size=len(rows))
    side = pd.factorize(rows.topic, sort=True)[0] % 2

    def plant(text, words):
        tokens = text.split()
        for word in np.array(words)[generator.random(len(words)) < 0.4]:
            tokens.insert(generator.integers(len(tokens) + 1), word)
        return " ".join(tokens)

    rows["clean"] = rows.text
    rows["text"] = [plant(text, PLANTED[n]) for text, n in zip(rows.text, side, strict=True)]
    ids = pd.factorize(rows.id)[0]
    is_held_out = (generator.random(ids.max() + 1) < 0.3)[ids]
    is_kept = (side == pd.factorize(rows.label)[0]) | (generator.random(len(rows)) < 1 / 9)
    return rows[~is_held_out & is_kept], rows[is_held_out]


def named(held_out, train, model):
    results = stylegauge.shortcut(held_out, train=train, model=model, remedies=False)
    return [word["word"] for word in results["words"]["named"]]


def fitted(texts, labels):
    return make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(texts, labels)


@pytest.mark.parametrize("real_topics", [False, True])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("corpus", CORPORA)
def test_planted_words(corpus, seed, real_topics):
    train, held_out = planted_corpus(corpus, seed, real_topics)
    top_ten = named(held_out, train, "ngram")[:10]
    ignored = named(held_out, train, fitted(train.clean, train.label))
    print(corpus, seed, real_topics, len(ALL_PLANTED & {*top_ten}), len(ignored))
    assert not ALL_PLANTED & {*ignored} and (real_topics or not ignored)
    # Beside real topics, some of their own words rightly outrank the planted ones.
    assert real_topics or len(ALL_PLANTED & {*top_ten}) >= 8
