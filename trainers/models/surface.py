"""Between ordinary text and the short token sequences that a rewriter works on."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

PAD, UNKNOWN, END = 0, 1, 2  # the tokenizer's first ids; END also starts a sentence
_ATTACHES_LEFT = re.compile(r"[.,;:!?)%]+|n['’]t|['’](s|m|d|re|ve|ll)")
_STEMS = {"ca": "can", "wo": "will"}  # what "can't" and "won't" leave
_ABBREVIATION = re.compile(r"(Mr|Mrs|Ms|Dr|St|vs|[a-zA-HJ-Z])\.")
_SPACED = re.compile(r"\w [.,;:!?]|\w n't|\w '(s|m|d|re|ve|ll)\b")


class Piece(NamedTuple):
    """A stretch of a text that fits the model. `gap` is the space before it."""

    gap: str
    ids: tuple[int, ...]
    words: tuple[str, ...]  # as written
    spaces: tuple[str, ...]  # before each word
    is_tokenised: bool


def rewrite_texts(
    texts: Sequence[str],
    to: str,
    tokenizer: Any,
    config: Any,
    rewrite: Callable[[list[tuple[int, ...]], int], list[list[int]]],
) -> list[str]:
    """`rewrite` takes rows of token ids, shortest first, and the number of the style."""
    if to not in config.label2id:
        raise ValueError(f"Unknown style {to!r}. Choose from: {', '.join(config.label2id)}.")
    if isinstance(texts, str):
        raise ValueError("Give a list of texts, not one string.")
    pieces = [cut_into_pieces(text, tokenizer, config.max_tokens) for text in texts]
    rows = sorted(dict.fromkeys(piece.ids for own in pieces for piece in own), key=len)
    outputs = dict(zip(rows, rewrite(rows, config.label2id[to]), strict=True))
    return [
        "".join(p.gap + restore_surface(p, outputs[p.ids], tokenizer) for p in own).strip()
        for own in pieces
    ]


def cut_into_pieces(text: str, tokenizer: Any, most: int) -> list[Piece]:
    """A piece per sentence. One that is too long is cut after a clause, if it can be."""
    encoded = tokenizer(text, return_offsets_mapping=True, add_special_tokens=False)
    ids, offsets = encoded["input_ids"], encoded["offset_mapping"]
    words = [text[start:end] for start, end in offsets]
    ends = [0, *(end for _, end in offsets)]
    spaces = [" " * (start > end) for (start, _), end in zip(offsets, ends, strict=False)]
    pieces, start, is_tokenised = [], 0, bool(_SPACED.search(text))
    while start < len(ids):
        reach = range(start + 1, min(start + most, len(ids)) + 1)
        sentences = (n for n in reach if n == len(ids) or _starts_sentence(words, spaces, n))
        clauses = [n for n in reach if words[n - 1] in ",;:"]
        end = next(sentences, (clauses or reach)[-1])
        own = tuple(ids[start:end]), tuple(words[start:end]), tuple(spaces[start:end])
        pieces.append(Piece(spaces[start], *own, is_tokenised))
        start = end
    return pieces


def _starts_sentence(words: list[str], spaces: list[str], place: int) -> bool:
    """After a stop, and any marks that close with it."""
    before = "".join(words[max(place - 3, 0) : place]).rstrip("\"”'’)")
    is_opening = words[place][0].isalnum() or not "".join(spaces[place + 1 : place + 2] or " ")
    is_stop = before.endswith((".", "!", "?")) and not before.endswith("..")
    is_stop &= not (place > 1 and _ABBREVIATION.fullmatch("".join(words[place - 2 : place])))
    return is_stop and bool(spaces[place]) and is_opening


def restore_surface(piece: Piece, ids: list[int], tokenizer: Any) -> str:
    """Tokens that the rewrite kept are taken from the source, as they were written there."""
    text = ""
    matcher = SequenceMatcher(None, piece.ids, ids, autojunk=False)
    for change, first, last, start, end in matcher.get_opcodes():
        for offset, token in enumerate(ids[start:end]):
            place = first + offset
            if change == "equal" or (token == tokenizer.unk_token_id and place < last):
                word = piece.words[place]
            elif token == tokenizer.unk_token_id:
                continue
            else:
                word = tokenizer.convert_ids_to_tokens(token)
            if change == "equal" and (offset > 0 or (place > 0 and not word[0].isalnum())):
                text += piece.spaces[place] + word
            else:
                text += _space_before(word, text, piece) + word
    text = text.strip()
    if not piece.is_tokenised:
        for stem, word in _STEMS.items():
            if re.search(rf"(?i)\b{stem} n['’]t", " ".join(piece.words)):
                text = re.sub(
                    rf"\b([{stem[0]}{stem[0].upper()}]){stem[1:]}\b", rf"\1{word[1:]}", text
                )
            text = re.sub(rf"\b{word}(?=n't)", stem, text)
    return text[:1].upper() + text[1:] if piece.words[0][:1].isupper() else text


def _space_before(word: str, text: str, piece: Piece) -> str:
    if piece.is_tokenised:
        return " "
    if not any(piece.spaces[1:]) and not word.isascii() and len(word) == 1:  # as in Chinese
        return ""
    if word in piece.words[1:] and not word[0].isalnum():  # a mark stands as it did in the source
        return piece.spaces[piece.words.index(word, 1)]
    after_opening = re.search(r"(^|\s)[(\"“‘']$", text)
    return "" if after_opening or _ATTACHES_LEFT.fullmatch(word) else " "
