import unicodedata

import pytest

from stylegauge.builders.corpora.custom import splitting
from stylegauge.studies.audit.style_samples import StyleSamples
from stylegauge.text.tokens import wording, words


@pytest.mark.parametrize(
    "word", ["कृपया", "தமிழ்", "שָׁלוֹם", "مَرْحَبًا", "می\u200cروم", "ދިވެހި", "𑄌𑄋𑄴𑄟", "café"]
)
def test_a_word_keeps_its_marks(word):
    whole = unicodedata.normalize("NFC", word)
    assert words(f"({word}), {unicodedata.normalize('NFD', word)}।") == [whole, whole]


def test_an_emoji_is_no_word_and_an_unspaced_character_is_one():
    assert words("OK ❤️ 很好") == ["ok", "很", "好"]


@pytest.mark.parametrize("pair", [("दिन", "दान"), ("ดี", "ดู"), ("?", "!")])
def test_the_splitter_tells_texts_apart_by_their_marks(pair):
    assert len(set(map(splitting.wording, pair))) == 2


def test_wording_ignores_typography():
    assert wording("“Straße” – Ｎo. 1") == wording("strasse no 1")


def test_keywords_are_whole_words():
    texts = ["कृपया बैठिए 12", "कृपया आइए 12", "बैठ", "आ"]
    samples = StyleSamples(texts, ["polite", "polite", "plain", "plain"])
    assert samples.keywords("polite") == ["कृपया", "आइए", "बैठिए"]
