"""Who rates what, and in which order.

A rater gets all rewrites of a source. So every rater sees every system equally often, and a strict
rater lowers both sides of each comparison alike.
"""

from collections.abc import Sequence

import numpy as np

from stylegauge.studies.ratings.sample import PacketItem

RATERS_OF_SHARED = 3


def assign(
    sources: Sequence[list[PacketItem]], raters: int, shared: int, random: np.random.Generator
) -> list[list[PacketItem]]:
    """Each source goes to whoever has least to do. The first `shared` go to several raters."""
    packets: list[list[PacketItem]] = [[] for _ in range(raters)]
    for number, items in enumerate(sources):
        idlest = sorted(random.permutation(raters), key=lambda rater: len(packets[rater]))
        for rater in idlest[: RATERS_OF_SHARED if number < shared else 1]:
            packets[rater] += items
    return packets


def in_order(
    items: list[PacketItem], checks: list[PacketItem], random: np.random.Generator
) -> list[PacketItem]:
    """Shuffled, with one check somewhere in each stretch, since attention fades with time."""
    places = np.concatenate(
        [
            random.random(len(items)),
            (random.permutation(len(checks)) + random.random(len(checks))) / max(len(checks), 1),
        ]
    )
    everything = items + checks
    return [everything[index] for index in np.argsort(places)]
