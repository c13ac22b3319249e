"""The three screens of Liu, Du, Xu and He, as figures. The thresholds are stylegauge's."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, combinations
from typing import TYPE_CHECKING

import numpy as np

from stylegauge.builders.samplers.overlap import Chunk, evenly
from stylegauge.cards.records import AlikeStyles, Cue, Screening
from stylegauge.progress import log
from stylegauge.text.escaping import printable
from stylegauge.text.tokens import words

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

LEAST_COVERAGE = 0.9
GIVES_AWAY = {"typography": 0.75, "tokens": 0.9}
NEAR_COPY, MOST_NEAR_COPIES = 0.95, 0.5
_MOST_CUES, _LEAST_TEXTS = 5, 20
_TEXTS_PER_STYLE, _TEXTS_IN_ALL = 1000, 20_000
_PAIRS_SHOWN, _OTHERS_NAMED = 10, 5
_HABITS = {
    "a capital at the start": lambda text: text[:1].isupper(),
    "no capitals": str.islower,
    "no mark at the end": lambda text: text[-1:].isalnum(),
    "a space before a stop": re.compile(r" [.,;:!?]").search,
    "double spaces": re.compile("  ").search,
    "line breaks": re.compile("\n").search,
}


def screen_parallel(
    styles: Sequence[str], chunks: Sequence[Chunk], coverage: Mapping[str, float]
) -> Screening:
    """`coverage` is the share of all contents that each style has."""
    sample = evenly(chunks, _sample_size(len(styles)))
    texts = {style: [chunk.texts[n] for chunk in sample] for n, style in enumerate(styles)}
    return _warned(coverage, _give_away(texts), _near_copies(texts))


def screen_labelled(texts: Mapping[str, Sequence[str]]) -> Screening:
    """With no alignment there is no coverage, and a copy is one text under two labels."""
    sample = {style: evenly(written, _sample_size(len(texts))) for style, written in texts.items()}
    distinct = {style: set(written) for style, written in texts.items()}

    def copies(first: str, second: str) -> float:
        a, b = distinct[first], distinct[second]
        return len(a & b) / max(min(len(a), len(b)), 1)

    return _warned(None, _give_away(sample), _most_alike(texts, copies))


def _sample_size(styles: int) -> int:
    return max(min(_TEXTS_PER_STYLE, _TEXTS_IN_ALL // styles), _LEAST_TEXTS)


@cache
def _is_mark(character: str) -> bool:
    return not (words(character) or character in " \n")


def _typography(text: str) -> list[str]:
    marks = filter(_is_mark, set(text))
    shown = [mark if mark.isprintable() else f"U+{ord(mark):04X}" for mark in marks]
    return shown + [habit for habit, has in _HABITS.items() if has(text)]  # type: ignore[operator]


def _presence(
    texts: Mapping[str, Sequence[str]], features: Callable[[str], list[str]]
) -> tuple["csr_matrix", np.ndarray]:
    from sklearn.feature_extraction.text import CountVectorizer

    # The blank feature keeps the vocabulary from being empty.
    vectorizer = CountVectorizer(
        analyzer=lambda text: features(text) or [""], binary=True, dtype=np.float32
    )
    return vectorizer.fit_transform(chain(*texts.values())), vectorizer.get_feature_names_out()


def _give_away(texts: Mapping[str, Sequence[str]]) -> dict[str, dict[str, Cue]]:
    """Per style: how well a few marks, or a few words, tell it from the rest on other texts."""
    from sklearn.tree import DecisionTreeClassifier

    cues: dict[str, dict[str, Cue]] = {
        s: {} for s, written in texts.items() if len(written) >= _LEAST_TEXTS
    }
    style_of = np.repeat(np.arange(len(texts)), list(map(len, texts.values())))
    # By place in the list, so that the styles of one content fall on one side.
    is_fitted = np.concatenate([np.arange(len(written)) % 2 == 0 for written in texts.values()])
    for kind, features in (("typography", _typography), ("tokens", words)):
        matrix, names = _presence(texts, features)
        fitted, tested = matrix[is_fitted].tocsc(), matrix[~is_fitted]
        for number, style in enumerate(texts):
            is_style = style_of == number
            if style not in cues or (~is_style).sum() < _LEAST_TEXTS or is_fitted[~is_style].all():
                cues.pop(style, None)
                continue
            tree = DecisionTreeClassifier(
                max_leaf_nodes=_MOST_CUES + 1,
                class_weight="balanced",
                min_impurity_decrease=0.005,
                random_state=0,
            ).fit(fitted, is_style[is_fitted])
            said, truth = tree.predict(tested), is_style[~is_fitted]
            used = dict.fromkeys(names[n] for n in tree.tree_.feature if n >= 0)
            accuracy = float(said[truth].mean() + (~said[~truth]).mean()) / 2
            cues[style][kind] = {"accuracy": accuracy, "cues": [cue[:40] for cue in used if cue]}
    return cues


def _near_copies(texts: Mapping[str, Sequence[str]]) -> list[AlikeStyles]:
    """The share of contents in which two styles have nearly the same words."""
    matrix, _ = _presence(texts, words)
    size = matrix.shape[0] // len(texts)
    blocks = {style: matrix[n * size : (n + 1) * size] for n, style in enumerate(texts)}

    def share(first: str, second: str) -> float:
        both = blocks[first].multiply(blocks[second]).getnnz(axis=1)
        either = blocks[first].getnnz(axis=1) + blocks[second].getnnz(axis=1) - both
        return float(np.mean(both >= NEAR_COPY * either))

    return _most_alike(texts, share)


def _most_alike(styles: Iterable[str], share: Callable[[str, str], float]) -> list[AlikeStyles]:
    pairs = [AlikeStyles(styles=[a, b], share=share(a, b)) for a, b in combinations(styles, 2)]
    return sorted(pairs, key=lambda pair: -pair["share"])[:_PAIRS_SHOWN]


def _warned(
    coverage: Mapping[str, float] | None,
    give_away: dict[str, dict[str, Cue]],
    near_copies: list[AlikeStyles],
) -> Screening:
    incomplete = {
        style: f"{style} has only {share:.0%} of the contents, and the rest are dropped from "
        "every style."
        for style, share in sorted((coverage or {}).items(), key=lambda item: item[1])
        if share < LEAST_COVERAGE
    }
    alike = {
        " and ".join(pair["styles"]): f"{' and '.join(pair['styles'])} read the same, or nearly, "
        f"in {pair['share']:.0%} of their texts. Check that they are different styles."
        for pair in near_copies
        if pair["share"] > MOST_NEAR_COPIES
    }
    told = _told(give_away, "typography", "typography"), _told(give_away, "tokens", "a few words")
    warnings = [_joined(sentences) for sentences in (incomplete, *told, alike) if sentences]
    for warning in warnings:
        log.warning(printable(warning))
    return Screening(
        coverage=coverage, give_away=give_away, near_copies=near_copies, warnings=warnings
    )


def _told(give_away: dict[str, dict[str, Cue]], kind: str, means: str) -> dict[str, str]:
    """A sentence for each style that this kind of cue gives away, the worst first."""
    # Of two styles, each is the other's rest.
    judged = list(give_away)[:1] if len(give_away) == 2 else list(give_away)
    cues = {style: give_away[style][kind] for style in judged}
    return {
        style: f"{style} can be told from the rest {cue['accuracy']:.0%} of the time by "
        f"{means} alone: {', '.join(f'“{each}”' for each in cue['cues'])}, there or not. "
        "A classifier may learn just that."
        for style, cue in sorted(cues.items(), key=lambda item: -item[1]["accuracy"])
        if cue["accuracy"] >= GIVES_AWAY[kind]
    }


def _joined(sentences: dict[str, str]) -> str:
    """One warning for all of a kind: the first subject's sentence, and the other subjects."""
    worst, *others = sentences
    if not others:
        return sentences[worst]
    more = f" and {len(others) - _OTHERS_NAMED} more" if len(others) > _OTHERS_NAMED else ""
    named = ", ".join(others[:_OTHERS_NAMED])
    return f"{sentences[worst]} The same warning applies to {named}{more}: see the card."
