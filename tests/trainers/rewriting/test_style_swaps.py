import pytest
import torch

from stylegauge.trainers.systems.gru.style_swaps import StyleSwaps

WORDS = ["[PAD]", "[UNK]", "[END]", "i", "it", "was", "love", "hate", "good", "bad"]


def ids(sentence):
    return [WORDS.index(word) for word in sentence.split()]


def swapped(swaps, sentence, style, share):
    torch.manual_seed(0)
    rows = swaps(torch.tensor([ids(sentence)] * 1000), torch.full([1000], style), share)
    return [" ".join(WORDS[word] for word in row) for row in rows]


@pytest.fixture(scope="module")
def swaps():
    rows = [ids(text) for text in ("i hate it", "it was bad", "i love it", "it was good")]
    return StyleSwaps(rows * 200, [0, 0, 1, 1] * 200, len(WORDS))


def test_a_telling_word_becomes_the_other_styles_word_for_that_place(swaps):
    assert set(swapped(swaps, "i hate it [END] [PAD]", 0, 1)) == {"i love it [END] [PAD]"}
    assert set(swapped(swaps, "it was good", 1, 1)) == {"it was bad"}


def test_a_word_of_the_other_style_stays(swaps):
    assert set(swapped(swaps, "it was good", 0, 1)) == {"it was good"}


def test_the_share_is_the_chance_of_a_swap(swaps):
    assert swapped(swaps, "it was bad", 0, 0.3).count("it was good") == pytest.approx(300, abs=45)


def test_styles_that_no_word_tells_apart_get_no_swaps():
    swaps = StyleSwaps([ids("it was good")] * 100, [0, 1] * 50, len(WORDS))
    assert set(swapped(swaps, "it was good", 0, 1)) == {"it was good"}
