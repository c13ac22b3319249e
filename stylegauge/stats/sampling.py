"""A random sample of rows that stays the same when the rows are put in another order."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Sequence


def seeded_sample(keys: Sequence[str], size: int, seed: int = 0) -> list[int]:
    """The numbers of at most `size` rows, in the order drawn. Its start is a smaller sample."""
    seen, lots = Counter[str](), []
    for key in keys:
        seen[key] += 1  # equal rows are drawn one by one
        lots.append(hashlib.sha256(ascii((seed, seen[key], key)).encode()).digest())
    return heapq.nsmallest(size, range(len(keys)), key=lots.__getitem__)
