"""The configs of a parallel corpus: one per α and k, and `aligned`."""

from collections.abc import Iterator

from datasets import ClassLabel, Features, Value

from stylegauge.builders.ordering import ordered
from stylegauge.builders.sampler import Chunk, Grid, ParallelCorpus, assign_splits, sample
from stylegauge.builders.writer import Config
from stylegauge.core.content_overlap import content_overlap
from stylegauge.core.errors import UserError
from stylegauge.core.grid import Cell


def overlap_configs(corpus: ParallelCorpus, grid: Grid) -> Iterator[Config]:
    splits = assign_splits(ordered(corpus.chunks, grid.order, grid.seed), grid.seed)
    if min(map(len, splits.values())) < (k := max(grid.ks)):
        raise UserError(
            f"{len(corpus.chunks)} chunks are too few for k = {k}: each split needs one per "
            f"style, so at least {10 * k} in all. Give more text or a smaller --k."
        )
    yield Config(
        "aligned",
        Features({name: Value("string") for name in ("chunk_id", *corpus.styles)}),
        {split: [(chunk.id, *chunk.texts) for chunk in chunks] for split, chunks in splits.items()},
    )
    for cell in grid.cells:
        yield _config(cell, corpus.styles[: cell.k], splits, grid.seed)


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
