from itertools import zip_longest

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import BLEU, CHRF, sentence_bleu

from stylegauge.text import chrf
from stylegauge.text.bleu import Bleu, compute, numbered

WORDS = [
    "the",
    "The",
    "cat",
    "sat",
    "it's",
    ".",
    "3,5",
    "кот",
    "猫が",
    "好",
    "بيت",
    "&amp;",
    "\u2028",
]
texts = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)
rows = st.lists(
    st.tuples(texts, st.lists(texts.filter(str.strip), min_size=1, max_size=4)),
    min_size=1,
    max_size=6,
)
options = st.fixed_dictionaries(
    {
        "tokenize": st.sampled_from(["13a", "none", "intl", "char", "zh"]),
        "lowercase": st.booleans(),
        "smooth_method": st.sampled_from(["exp", "none", "floor", "add-k"]),
        "smooth_value": st.sampled_from([None, 0.5]),
        "max_ngram_order": st.integers(1, 5),
        "effective_order": st.booleans(),
    }
)


@pytest.mark.filterwarnings("ignore:.*no spaces")
@given(rows, options)
def test_corpus_bleu_and_its_signature_are_sacrebleus(pairs, settings):
    outputs, references = zip(*pairs, strict=True)
    theirs = BLEU(**settings)
    expected = theirs.corpus_score(outputs, list(zip_longest(*references))).score
    assert compute("bleu", outputs, references, settings) == {
        "bleu": pytest.approx(expected, abs=1e-9),
        "bleu_signature": str(theirs.get_signature()),
    }


@given(rows)
def test_the_sentence_average(pairs):
    expected = np.mean([sentence_bleu(*pair).score for pair in pairs])
    found = compute("bleu", *zip(*pairs, strict=True), {"average": "sentence"})
    assert found["bleu"] == pytest.approx(expected)


@given(st.lists(texts, min_size=1, max_size=5), st.lists(texts, min_size=1, max_size=5))
def test_all_pairs_are_sentence_scores(outputs, sources):
    expected = [[sentence_bleu(output, [source]).score for output in outputs] for source in sources]
    found = np.concatenate(list(Bleu(effective_order=True).all_pairs(outputs, sources)))
    assert found == pytest.approx(np.array(expected), abs=1e-8)


@given(rows, st.booleans())
def test_chrf_is_sacrebleus(pairs, lowercase):
    outputs, references = zip(*pairs, strict=True)
    theirs = CHRF(lowercase=lowercase)
    expected = theirs.corpus_score(outputs, list(zip_longest(*references))).score
    assert chrf.score(chrf.statistics(outputs, references, lowercase).sum(0)) == pytest.approx(
        expected
    )
    assert chrf.signature(references, lowercase) == str(theirs.get_signature())


PIECES = [*"a1.,- Σ'\u00a0\t", " ", "&lt;", "<skipped>"]


@pytest.mark.parametrize("rare", [[], ["\n", "\0"]])
@given(data=st.data(), lowercase=st.booleans())
def test_cutting_word_by_word_gives_sacrebleus_statistics(rare, data, lowercase):
    awkward = st.lists(st.sampled_from(PIECES + rare), max_size=25).map("".join)
    outputs = data.draw(st.lists(awkward, min_size=1, max_size=8))
    theirs, ours = BLEU(lowercase=lowercase), Bleu(lowercase=lowercase)
    # Against its own tokens, an output matches in full only if it was cut the same way.
    references = [" ".join(ours.tokens(text)) + " z" for text in outputs]
    expected = theirs._extract_corpus_statistics(outputs, [references])
    assert ours.statistics(outputs, [[text] for text in references]).tolist() == expected


@given(st.lists(st.integers(0, 9) | st.integers(0, 2**63 - 1), max_size=20))
def test_numbering_is_numpys(keys):
    keys = np.array(keys, np.int64)
    for ours, theirs in zip(numbered(keys), np.unique(keys, return_inverse=True), strict=True):
        assert ours.tolist() == theirs.tolist()
