"""The configs of a parallel corpus: one per α and k, and `aligned`."""

from typing import Any

from datasets import ClassLabel, Features, Value

from stylegauge.builders.ordering import shortcut_strength, weak_shortcut_warning
from stylegauge.builders.sampler import Chunk, Grid, sample
from stylegauge.builders.writer import Config
from stylegauge.core.content_overlap import content_overlap
from stylegauge.core.errors import UserError
from stylegauge.core.grid import Cell
from stylegauge.core.progress import log


def overlap_configs(
    styles: tuple[str, ...], splits: dict[str, list[Chunk]], grid: Grid
) -> tuple[list[Config], dict[str, Any]]:
    """`splits` are ordered. Also returns how strong a shortcut that order makes, per k."""
    if "chunk_id" in styles:
        raise UserError("A style cannot be named chunk_id. Rename it with --style NAME=chunk_id.")
    if min(map(len, splits.values())) < (k := max(grid.ks)):
        sizes = ", ".join(f"{len(chunks)} in {split}" for split, chunks in splits.items())
        raise UserError(
            f"The chunks are too few for k = {k} ({sizes}): each split needs one per style, so "
            f"at least {10 * k} different ones in all. Give more text or a smaller --k."
        )
    aligned = Config(
        "aligned",
        Features({name: Value("string") for name in ("chunk_id", *styles)}),
        {split: [(chunk.id, *chunk.texts) for chunk in chunks] for split, chunks in splits.items()},
    )
    strengths = shortcut_strength(splits, grid.ks)
    if grid.order != "shuffled" and (warning := weak_shortcut_warning(strengths)):
        log.warning(warning)
    cells = [_config(cell, styles[: cell.k], splits, grid.seed) for cell in grid.cells]
    return [aligned, *cells], strengths


def _config(
    cell: Cell, styles: tuple[str, ...], splits: dict[str, list[Chunk]], seed: int
) -> Config:
    features = Features(
        {
            "text": Value("string"),
            "label": ClassLabel(names=list(styles)),
            "chunk_id": Value("string"),
        }
    )
    rows = {
        split: [
            (chunk.texts[style], style, chunk.id) for chunk, style in sample(chunks, cell, seed)
        ]
        for split, chunks in splits.items()
    }
    measured = {}
    for split, split_rows in rows.items():
        _, labels, ids = zip(*split_rows, strict=True)
        measured[split] = round(content_overlap(ids, labels)["content_overlap"], 12)
    return Config(cell.name, features, rows, {"measured_alpha": measured})
