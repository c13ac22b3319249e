"""The overlap sampler: which style sees which chunk, for a given α and k."""

import hashlib
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple, TypeVar

from stylegauge.builders.grid import STANDARD_ALPHAS, STANDARD_KS, Cell, parse_alpha
from stylegauge.errors import UserError, check_choice
from stylegauge.stats.content_overlap import content_overlap

T = TypeVar("T")
SPLITS = ("train", "validation", "test")
ORDERS = ("given", "subject", "shuffled")


class Chunk(NamedTuple):
    """One content, in every style."""

    id: str
    texts: tuple[str, ...]  # one per style


@dataclass(frozen=True)
class Grid:
    """The values of α and k to build, and the order and seed of the chunks."""

    alphas: tuple[Decimal, ...]
    ks: tuple[int, ...]
    order: str
    seed: int

    @classmethod
    def of(
        cls,
        alphas: Iterable[float | str] = (),
        ks: Iterable[int] = (),
        order: str = "given",
        seed: int = 0,
    ) -> "Grid":
        """An empty `alphas` stands for the paper's. `for_styles` fills an empty `ks`."""
        check_choice("--order", order, ORDERS)
        chosen_alphas = tuple(sorted(set(map(parse_alpha, alphas)))) or STANDARD_ALPHAS
        return cls(chosen_alphas, tuple(sorted(set(ks))), order, seed)

    def for_styles(self, styles: Sequence[str]) -> "Grid":
        ks = self.ks or tuple(k for k in STANDARD_KS if k <= len(styles))
        if len(styles) < max(ks, default=2):
            raise UserError(
                f"k = {max(ks, default=2)} is too large: there are only {len(styles)} styles to "
                f"classify ({', '.join(styles)}). Give more styles, or a smaller --k."
            )
        return replace(self, ks=ks)

    @property
    def cells(self) -> list[Cell]:
        return [Cell(k, alpha) for k in self.ks for alpha in self.alphas]


def random_key(name: str, seed: int, purpose: str) -> bytes:
    """Sorting by a hash is a shuffle that no Python or numpy release can change."""
    return hashlib.blake2b(f"{seed}/{purpose}/{name}".encode(), digest_size=8).digest()


def shuffled(chunks: Iterable[Chunk], seed: int, purpose: str) -> list[Chunk]:
    return sorted(chunks, key=lambda chunk: random_key(chunk.id, seed, purpose))


def evenly(items: Sequence[T], most: int) -> Sequence[T]:
    """Up to `most` items from all along the list, for figures that need no more."""
    return items if len(items) <= most else [items[n * len(items) // most] for n in range(most)]


def assign_splits(chunks: Sequence[Chunk], seed: int) -> dict[str, list[Chunk]]:
    """80/10/10 by chunk. Each split keeps the order of `chunks`."""
    tenth = len(chunks) // 10
    names = ["test"] * tenth + ["validation"] * tenth + ["train"] * (len(chunks) - 2 * tenth)
    split_of = {c.id: name for c, name in zip(shuffled(chunks, seed, "split"), names, strict=True)}
    return {name: [chunk for chunk in chunks if split_of[chunk.id] == name] for name in SPLITS}


def sample(chunks: Sequence[Chunk], cell: Cell, seed: int) -> list[tuple[Chunk, int]]:
    """(chunk, style) rows of one split: a block of neighbours per style, then shared chunks."""
    per_style = len(chunks) // cell.k
    shared = int(per_style * cell.alpha)
    exclusive = per_style - shared
    rows = [(chunks[position], position // exclusive) for position in range(cell.k * exclusive)]
    for chunk in shuffled(chunks[cell.k * exclusive :], seed, "shared")[:shared]:
        rows += [(chunk, style) for style in range(cell.k)]
    # Mixed, so that a slice or a stream of the split holds every style.
    return sorted(rows, key=lambda row: random_key(f"{row[0].id}/{row[1]}", seed, "rows"))


def measured_alpha(contents: Sequence[Hashable], labels: Sequence[int]) -> float:
    """α = 1 − I(content; label) / H(label), where a row's content is its chunk or its topic."""
    return round(content_overlap(contents, labels)["content_overlap"], 12)
