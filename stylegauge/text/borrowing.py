"""The answer to the duplicate attack: outputs that belong to another row's source."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from stylegauge.text.bleu import Bleu, numbered
from stylegauge.text.tokens import wording, words

# A near copy is borrowed where it fits the other row's source this many times better than its own.
CLEARLY_BETTER = 1.05
_STRETCH_WORDS = 3  # one stock word, given for every row, stands somewhere in many sources
_RIVALS = 4  # per row and step, so that a crowd of near copies is not scored all against all


def borrowed(
    outputs: Sequence[str],
    sources: Sequence[str],
    bleu: Bleu,
    targets: Sequence[str] | None = None,
    references: Sequence[Sequence[str]] = (),
) -> np.ndarray:
    """Which rows hold the output, perhaps disguised, of another source with the same target.

    One of a row's own `references`, or a stretch of its own source, is never borrowed.
    """
    pools = defaultdict(list)
    for row, output in enumerate(outputs):
        if output.strip():
            pools[targets[row] if targets else None].append(row)
    result = np.zeros(len(outputs), bool)
    for rows in pools.values():
        pairs = [(" ".join(outputs[row].split()), sources[row]) for row in rows]
        taken = _borrowed_pairs(list(dict.fromkeys(pairs)), bleu)
        result[rows] = [pair in taken for pair in pairs]
    for row in np.flatnonzero(result).tolist():
        is_reference = references and wording(outputs[row]) in map(wording, references[row])
        result[row] = not (is_reference or _is_stretch(outputs[row], sources[row]))
    return result


def _is_stretch(output: str, source: str) -> bool:
    """The source's opening words, or enough words in a row from anywhere in it."""
    said = words(output)
    part, whole = (f" {' '.join(text)} " for text in (said, words(source)))
    return part in whole if len(said) >= _STRETCH_WORDS else bool(said) and whole.startswith(part)


def _borrowed_pairs(pairs: list[tuple[str, str]], bleu: Bleu) -> set[tuple[str, str]]:
    """Those of the distinct (output, source) `pairs` that are borrowed."""

    def fit(scored: list[tuple[str, str]]) -> np.ndarray:
        statistics = bleu.statistics([text for text, _ in scored], [[of] for _, of in scored])
        return bleu.score(statistics).round(9)

    members, variants = shared_variants([text for text, _ in pairs])
    if not len(members):
        return set()
    linked, members = numbered(members)
    fits = fit([pairs[row] for row in linked])
    order = np.argsort(-fits, kind="stable")  # ties: the earliest
    ranked, fits = [pairs[row] for row in linked[order]], fits[order]
    wordings = [wording(source) for _, source in ranked]
    owners: dict[str, str] = {}
    taken = np.array(
        [owners.setdefault(text, of) != of for (text, _), of in zip(ranked, wordings, strict=True)]
    )
    for rivals in _rivals(np.argsort(order)[members], variants).T:
        rows = [
            row
            for row in np.flatnonzero(~taken & (rivals < len(ranked))).tolist()
            if wordings[row] != wordings[rivals[row]]
        ]
        rival_fits = fit([(ranked[row][0], ranked[rivals[row]][1]) for row in rows])
        taken[rows] = rival_fits > fits[rows] * CLEARLY_BETTER
    return {ranked[row] for row in np.flatnonzero(taken)}


def shared_variants(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A text's variants are its words, and its words less any one. For the variants that several
    texts have: the number of each such text, and beside it the number of the variant."""
    vocabulary = defaultdict[str, int](count().__next__)
    encoded = [tuple(map(vocabulary.__getitem__, words(text) or [text])) for text in texts]
    lengths = np.array(list(map(len, encoded)))
    text, ends = np.repeat(np.arange(len(texts)), lengths), lengths.cumsum()
    starts = ends - lengths
    place = np.arange(ends[-1]) - starts[text]
    # A variant's hash is the sum of a random number per word times one per place, so that
    # running sums give every hash of a text in one pass.
    generator = np.random.default_rng(0)
    of_word = generator.integers(2**64, size=len(vocabulary), dtype=np.uint64)
    of_place = generator.integers(2**64, size=lengths.max(), dtype=np.uint64) | np.uint64(1)
    values = of_word[np.fromiter(chain.from_iterable(encoded), np.int64)]
    in_place, moved_up = (
        np.append(np.uint64(0), (values * of_place[at]).cumsum()) for at in (place, place - 1)
    )
    shorter = in_place[:-1] - in_place[starts[text]] + moved_up[ends[text]] - moved_up[1:]
    # Dropping either of two equal neighbours gives one variant, and a single word has none.
    counted = (lengths[text] > 1) & ((place == 0) | (values != np.roll(values, 1)))
    hashes = np.concatenate([in_place[ends] - in_place[starts], shorter[counted]])
    owners = np.concatenate([np.arange(len(texts)), text[counted]])
    order = hashes.argsort()
    is_new = np.append(True, np.diff(hashes[order]) != 0)
    is_shared = ~(is_new & np.append(is_new[1:], True))
    return owners[order[is_shared]], is_new[is_shared].cumsum() - 1


def _rivals(members: np.ndarray, variants: np.ndarray) -> np.ndarray:
    """[text, rival]: the lowest-numbered texts within one link of each, and within two, as two
    disguises of one output may be linked only through it. Gaps hold the number of texts."""
    total = int(members.max()) + 1

    def lowest(groups: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        result = np.full((groups.max() + 1, _RIVALS), total)
        keys = np.sort((groups[:, None] * total + candidates)[candidates < total])
        groups, candidates = np.divmod(keys[np.append(True, np.diff(keys) > 0)], total)
        rank = np.arange(len(groups)) - np.searchsorted(groups, groups)
        kept = rank < _RIVALS
        result[groups[kept], rank[kept]] = candidates[kept]
        return result

    near = lowest(members, lowest(variants, members[:, None])[variants])
    further = lowest(members, lowest(variants, near[members])[variants])
    further[(further[:, :, None] == near[:, None]).any(axis=2)] = total
    return np.hstack([near, further])
