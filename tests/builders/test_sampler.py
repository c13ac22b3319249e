from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylegauge.builders.grid import Cell, parse_alpha
from stylegauge.builders.samplers.ordering import ordered
from stylegauge.builders.samplers.overlap import Chunk, assign_splits, sample, shuffled
from stylegauge.stats.content_overlap import content_overlap


def chunks(count):
    return [Chunk(str(n), ()) for n in range(count)]


@given(st.integers(5, 400), st.integers(2, 5), st.integers(0, 100), st.integers(0, 9))
def test_blocks_and_shared_chunks_follow_the_method(count, k, percent, seed):
    rows = sample(chunks(count), Cell(k, parse_alpha(percent / 100)), seed)
    n = count // k
    shared = n * percent // 100
    ids, labels = zip(*[(int(chunk.id), style) for chunk, style in rows], strict=True)
    assert Counter(labels) == dict.fromkeys(range(k), n)
    assert content_overlap(ids, labels)["content_overlap"] == pytest.approx(Fraction(shared, n))
    uses = Counter(ids)
    for style in range(k):
        own = sorted(i for i, s in zip(ids, labels, strict=True) if s == style and uses[i] == 1)
        assert own == list(range(style * (n - shared), (style + 1) * (n - shared)))


def test_floats_do_not_lose_a_row():
    rows = sample(chunks(200), Cell(2, parse_alpha(0.29)), 0)
    assert Counter(Counter(chunk for chunk, _ in rows).values())[2] == 29


def test_splits_are_80_10_10_and_keep_the_order():
    splits = assign_splits(chunks(1005), 0)
    assert [len(split) for split in splits.values()] == [805, 100, 100]
    ids = [[int(chunk.id) for chunk in split] for split in splits.values()]
    assert all(split == sorted(split) for split in ids)
    assert sorted(n for split in ids for n in split) == list(range(1005))
    assert splits != assign_splits(chunks(1005), 1)


def test_subject_order_brings_a_subject_together():
    subjects = ["rain cloud storm", "tax coin debt"]
    corpus = [
        Chunk(str(n), (f"{subjects[n % 2]} thee", f"{subjects[n % 2]} you")) for n in range(40)
    ]
    found = [int(chunk.id) % 2 for chunk in ordered(shuffled(corpus, 0, ""), "subject", 0)]
    assert found in ([0] * 20 + [1] * 20, [1] * 20 + [0] * 20)
