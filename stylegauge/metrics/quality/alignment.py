"""Which sentences of a document retell which, allowing for splits, merges, moves and gaps."""

import numpy as np

# Sentences of the source and of the output that tell the same. One of the two may be empty.
Passage = tuple[range, range]

_SHAPES = ((1, 1), (1, 2), (2, 1), (1, 3), (3, 1))
_RELATED = 0.3  # the cosine under which two sentences are better left without a partner
_PER_FURTHER_SENTENCE = 0.02  # what it must add to the cosine
_MOVED = 0.6  # the cosine that shows a sentence to have changed its place


def aligned(source: np.ndarray, output: np.ndarray) -> list[Passage]:
    """From each sentence's embedding, as the sum of its tokens' states. All are in one passage."""
    passages = _in_order(source, output)
    lost, new = (
        sorted(set(range(len(side))) - {n for each in passages for n in each[place]})
        for place, side in enumerate((source, output))
    )
    cosines = _unit(source[lost]) @ _unit(output[new]).T
    for row, of_row in enumerate(cosines if new else ()):
        if of_row[column := of_row.argmax()] > _MOVED:
            passages.append((range(lost[row], lost[row] + 1), range(new[column], new[column] + 1)))
            cosines[:, column], lost[row], new[column] = -1, -1, -1
    passages += [(range(n, n + 1), range(0)) for n in lost if n >= 0]
    return passages + [(range(0), range(n, n + 1)) for n in new if n >= 0]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _runs(vectors: np.ndarray, size: int) -> np.ndarray:
    """The embedding of each `size` sentences in a row."""
    sums = np.cumsum(np.vstack([np.zeros_like(vectors[:1]), vectors]), axis=0, dtype=float)
    return _unit(sums[size:] - sums[:-size]).astype(np.float32)


def _in_order(source: np.ndarray, output: np.ndarray) -> list[Passage]:
    """The passages with the highest sum of cosines. Its time is slight beside the encoder's."""
    ours, theirs = ({size: _runs(side, size) for size in (1, 2, 3)} for side in (source, output))
    best = np.zeros((len(source) + 1, len(output) + 1), np.float32)
    shape = np.full(best.shape, -1, np.int8)  # of the passage that ends there, if one does
    for end in range(1, len(best)):
        best[end] = best[end - 1]
        for number, (given, said) in enumerate(_SHAPES):
            if given <= end and said <= len(output):
                cost = _RELATED + _PER_FURTHER_SENTENCE * (given + said - 2)
                total = best[end - given, :-said] + theirs[said] @ ours[given][end - given] - cost
                is_better = np.flatnonzero(total > best[end, said:])
                best[end, is_better + said], shape[end, is_better + said] = total[is_better], number
        best[end] = np.maximum.accumulate(best[end])
    passages, row, column = [], len(source), len(output)
    while row and column:
        if best[row, column] == best[row, column - 1]:
            column -= 1
        elif shape[row, column] < 0:
            row -= 1
        else:
            given, said = _SHAPES[shape[row, column]]
            passages.append((range(row - given, row), range(column - said, column)))
            row, column = row - given, column - said
    return passages[::-1]
