"""A word-level tokenizer, as a plain `tokenizers` object that loads anywhere."""

from collections.abc import Sequence

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, trainers

PAD, UNKNOWN = "[PAD]", "[UNK]"
# Scripts written without spaces are cut into characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD_TOKEN = rf"[^\W{_UNSPACED}]+|\S"
CHARACTER_TOKEN = r"[\s\S]"
# Cuts "don't" as the Yelp corpus does, so that ordinary text gives the tokens that were trained on.
CLITIC_TOKEN = (
    rf"\w+(?=n't\b)|n't\b|'(?:s|m|d|re|ve|ll)\b|\.\.\.|``|''|[^\W{_UNSPACED}]+(?:-\w+)*|\S"
)


def word_tokenizer(words: Sequence[str], lowercase: bool, token: str = WORD_TOKEN) -> Tokenizer:
    """Ids 0 and 1 are padding and the unknown word; `words` follow in order."""
    vocabulary = {word: index for index, word in enumerate([PAD, UNKNOWN, *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token=UNKNOWN))
    steps = [normalizers.NFC(), *([normalizers.Lowercase()] if lowercase else [])]
    if token == CLITIC_TOKEN:
        steps.append(normalizers.Replace("’", "'"))
    tokenizer.normalizer = normalizers.Sequence(steps)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(token), "removed", invert=True)
    return tokenizer


def find_words(
    texts: Sequence[str], lowercase: bool, most: int, token: str = WORD_TOKEN, least: int = 1
) -> list[str]:
    """The `most` commonest words that occur `least` times, in alphabetical order."""
    tokenizer = word_tokenizer([], lowercase, token)
    trainer = trainers.WordLevelTrainer(vocab_size=most, min_frequency=least, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return sorted(tokenizer.get_vocab())


def is_cased(texts: Sequence[str]) -> bool:
    """A model of lower-cased text must lower its input too, or it knows no word with a capital."""
    return sum(text != text.lower() for text in texts) > len(texts) / 100
