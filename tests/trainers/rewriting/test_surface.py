import pytest

from stylegauge.trainers.models.surface import cut_into_pieces, restore_surface
from stylegauge.trainers.systems.word_corpus import new_tokenizer

TOKENIZER = new_tokenizer(
    ["the soup is n't cold , warm . we do like it ! 汤 冷 了 。 热 \""] * 2, 100
)


@pytest.mark.parametrize(
    ("text", "tokens", "expected"),
    [
        ("The soup at Zoë’s is COLD, (really)!", None, "The soup at Zoë’s is COLD, (really)!"),
        ("The Borscht is cold.", "the [UNK] is warm !", "The Borscht is warm!"),
        ("Cold soup.", "warm soup .", "Warm soup."),
        ("We don’t like it.", "we do like it .", "We do like it."),
        ("We can't like it.", "we [UNK] like it .", "We can like it."),
        ("Won’t do.", "[UNK] do .", "Will do."),
        ("We won't do.", "we [UNK] n't like it .", "We won't like it."),
        ('It is "cold" soup.', 'it is " warm " soup .', 'It is "warm" soup.'),
        ("汤冷了。", "汤 热 了 。", "汤热了。"),
        ("It is warm.", "it is n't warm .", "It isn't warm."),
        ("it is warm .", "it is n't warm !", "it is n't warm !"),
        ("We like it.", "we like it [UNK] .", "We like it."),
    ],
)
def test_the_sources_form_is_kept(text, tokens, expected):
    (piece,) = cut_into_pieces(text, TOKENIZER, 50)
    ids = TOKENIZER.convert_tokens_to_ids(tokens.split()) if tokens else list(piece.ids)
    assert restore_surface(piece, ids, TOKENIZER) == expected


def test_a_long_text_is_cut_at_sentences_then_clauses_and_loses_nothing():
    text = "We like it. The soup is cold, the soup is warm, " + "so " * 9 + "warm!"
    pieces = cut_into_pieces(text, TOKENIZER, 8)
    parts = [piece.gap + restore_surface(piece, list(piece.ids), TOKENIZER) for piece in pieces]
    assert parts[:2] == ["We like it.", " The soup is cold,"] and "".join(parts) == text
    assert max(len(piece.ids) for piece in pieces) == 8


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is cold.", "5 of us left."],
        ["It is cold!", '"Never," we said.'],
        ['We said "it is cold."', "We left.", "(It rained.)", "So what?"],
        ["It is cold.", "Mr. Lee came at 5 p.m. on Monday."],
        ["it is 3.5 ... or so . ''"],
    ],
)
def test_each_sentence_is_a_piece(sentences):
    pieces = cut_into_pieces(" ".join(sentences), TOKENIZER, 50)
    assert [restore_surface(piece, list(piece.ids), TOKENIZER) for piece in pieces] == sentences
