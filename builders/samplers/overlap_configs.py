"""The configs of a parallel corpus: one per α and k, and `aligned`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from stylegauge.builders.grid import Cell
from stylegauge.builders.samplers.ordering import shortcut_strength, weak_shortcut_warning
from stylegauge.builders.samplers.overlap import Chunk, Grid, measured_alpha, sample
from stylegauge.builders.writer import Config, aligned_config, labelled_config
from stylegauge.cards.records import ShortcutStrength
from stylegauge.errors import UserError
from stylegauge.progress import log


class Kept(NamedTuple):
    """The user's other columns, and their values for a chunk's id and a style."""

    columns: Sequence[str]
    values: Callable[[str, int], Sequence[str]]


_NONE_KEPT = Kept((), lambda chunk_id, style: ())


def overlap_configs(
    styles: tuple[str, ...], splits: dict[str, list[Chunk]], grid: Grid, kept: Kept = _NONE_KEPT
) -> tuple[list[Config], dict[str, ShortcutStrength | None]]:
    """`splits` are ordered. Also returns how strong a shortcut that order makes, per k."""
    if "chunk_id" in styles:
        raise UserError("A style cannot be named chunk_id. Rename it with --style NAME=chunk_id.")
    if min(map(len, splits.values())) < (k := max(grid.ks)):
        sizes = ", ".join(f"{len(chunks)} in {split}" for split, chunks in splits.items())
        raise UserError(
            f"The chunks are too few for k = {k} ({sizes}): each split needs one per style, so "
            f"at least {10 * k} different ones in all. Give more text or a smaller --k."
        )
    aligned = {split: [(c.id, *c.texts) for c in chunks] for split, chunks in splits.items()}
    strengths = shortcut_strength(splits, grid.ks)
    if grid.order != "shuffled" and (warning := weak_shortcut_warning(strengths)):
        log.warning(warning)
    cells = [_config(cell, styles[: cell.k], splits, grid.seed, kept) for cell in grid.cells]
    return [aligned_config(styles, aligned), *cells], strengths


def _config(
    cell: Cell, styles: tuple[str, ...], splits: dict[str, list[Chunk]], seed: int, kept: Kept
) -> Config:
    rows, measured = {}, {}
    for split, chunks in splits.items():
        drawn = sample(chunks, cell, seed)
        rows[split] = [(c.texts[s], s, c.id, *kept.values(c.id, s)) for c, s in drawn]
        measured[split] = measured_alpha([c.id for c, _ in drawn], [style for _, style in drawn])
    return labelled_config(cell.name, styles, rows, kept.columns, measured)
