from collections import Counter

from scipy import stats

from stylegauge.stats.sampling import seeded_sample

KEYS = [f"text {number}" for number in range(100)]


def test_a_sample_has_distinct_rows_and_begins_with_any_smaller_one():
    sample = seeded_sample(KEYS, 30)
    assert len(set(sample)) == 30 and seeded_sample(KEYS, 10) == sample[:10]
    assert sorted(seeded_sample(KEYS, 500)) == list(range(100)) and seeded_sample([], 5) == []


def test_it_follows_the_seed_and_not_the_order():
    sample = seeded_sample(KEYS, 30)
    assert [99 - row for row in seeded_sample(KEYS[::-1], 30)] == sample
    assert set(seeded_sample(KEYS, 30, seed=1)) != set(sample)


def test_every_row_has_the_same_chance_and_equal_rows_are_drawn_one_by_one():
    keys = ["the same"] * 10 + KEYS[:9] + ["half a character \ud83d"]
    samples = [seeded_sample(keys, 5, seed) for seed in range(1000)]
    counts = Counter(row for sample in samples for row in sample)
    assert stats.chisquare([counts[row] for row in range(20)]).pvalue > 0.01
    assert sum(max(sample) < 10 for sample in samples) < 40  # 16 by chance
