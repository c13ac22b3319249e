"""Splits for a user's corpus: its own where it has them, and else none that share a content."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from stylegauge.builders.corpora.custom.corpus import UserContent
from stylegauge.builders.samplers.overlap import SPLITS, random_key
from stylegauge.cards.records import SplitOrigin
from stylegauge.errors import UserError
from stylegauge.progress import log
from stylegauge.text.tokens import wording


def with_distinct_ids(contents: list[UserContent]) -> list[UserContent]:
    """Files of different splits often each count from 0."""
    splits: dict[str, str | None] = {}
    if all(splits.setdefault(content.id, content.split) == content.split for content in contents):
        return contents
    return [content._replace(id=f"{content.split}/{content.id}") for content in contents]


def _links(content: UserContent) -> list[int]:
    of_texts = [hash(wording(text)) for texts in content.texts for text in texts]
    return [hash((content.shared_id or content.id,)), *of_texts]


def _without_leaks(contents: list[UserContent]) -> list[UserContent]:
    """Train gives way, as the held-out rows may have to line up with systems' outputs."""
    held_out = {key for c in contents if c.split not in (None, "train") for key in _links(c)}
    if not held_out:
        return contents
    kept = [c for c in contents if c.split not in (None, "train") or held_out.isdisjoint(_links(c))]
    if dropped := len(contents) - len(kept):
        if not any(content.split in (None, "train") for content in kept):
            raise UserError(
                "Every train row has a text that is in a held-out split too. Give splits that "
                "differ, or one table without splits."
            )
        log.warning(f"{dropped:,} train rows are dropped, as a held-out split has their text too.")
    return kept


def linked_groups(contents: Sequence[UserContent]) -> np.ndarray:
    """A number per content, the same for those that an id or a text links."""
    first: dict[int, int] = {}
    links = [
        (earlier, row)
        for row, content in enumerate(contents)
        for key in _links(content)
        if (earlier := first.setdefault(key, row)) != row
    ]
    pairs = np.array(links, int).reshape(-1, 2)
    graph = sparse.coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), (len(contents),) * 2)
    return csgraph.connected_components(graph, directed=False)[1]


def split_contents(
    contents: list[UserContent], seed: int
) -> tuple[dict[str, list[UserContent]], SplitOrigin]:
    """Each split keeps the order of `contents`. A missing one gets a tenth of train."""
    given, contents = len(contents), _without_leaks(contents)
    names = [content.split or "train" for content in contents]
    in_source, groups = set(names), linked_groups(contents).tolist()
    members = defaultdict(list)
    for row, (group, name) in enumerate(zip(groups, names, strict=True)):
        if name == "train":
            members[group].append(row)
    tenth = sum(map(len, members.values())) // 10
    room = Counter({name: tenth for name in ("test", "validation") if name not in in_source})
    free = list(members.values()) if room else []
    for rows in sorted(
        free, key=lambda rows: min(random_key(contents[r].id, seed, "split") for r in rows)
    ):
        if chosen := next((name for name, left in room.items() if left >= len(rows)), None):
            room[chosen] -= len(rows)
            for row in rows:
                names[row] = chosen
    splits = {
        name: [c for c, split in zip(contents, names, strict=True) if split == name]
        for name in SPLITS
    }
    kept = [name for name in SPLITS if name in in_source] if in_source != {"train"} else []
    origin: SplitOrigin = {"given": kept, "leaked": 0, "dropped": given - len(contents)}
    return {name: rows for name, rows in splits.items() if rows}, origin
