"""A word-level tokenizer, as a plain `tokenizers` object that loads anywhere."""

from collections.abc import Sequence

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

PAD, UNKNOWN = "[PAD]", "[UNK]"
UNKNOWN_ID = 1
# Scripts written without spaces are cut into characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = rf"[^\W{_UNSPACED}]+|\S"


def word_tokenizer(words: Sequence[str], lowercase: bool) -> Tokenizer:
    """Ids 0 and 1 are padding and the unknown word; `words` follow in order."""
    vocabulary = {word: index for index, word in enumerate([PAD, UNKNOWN, *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token=UNKNOWN))
    steps = [normalizers.NFC(), *([normalizers.Lowercase()] if lowercase else [])]
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_TOKEN), "removed", invert=True)
    return tokenizer


def find_words(texts: Sequence[str], lowercase: bool, most: int) -> list[str]:
    """The `most` commonest words, in alphabetical order."""
    tokenizer = word_tokenizer([], lowercase)
    trainer = trainers.WordLevelTrainer(vocab_size=most, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return sorted(tokenizer.get_vocab())
