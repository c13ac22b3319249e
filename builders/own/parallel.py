"""A user's parallel corpus → the configs of the overlap study, and `transfer`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stylegauge.builders.options import Options
from stylegauge.builders.ordering import ordered
from stylegauge.builders.overlap_configs import overlap_configs
from stylegauge.builders.own.corpus import Columns, Content, Corpus
from stylegauge.builders.own.sources import read_corpus
from stylegauge.builders.own.splitting import split_contents, with_distinct_ids
from stylegauge.builders.sampler import SPLITS, Chunk, Grid
from stylegauge.builders.screening import screen_parallel
from stylegauge.builders.transfer_config import transfer_config
from stylegauge.builders.writer import Config, dataset_folder, write_dataset
from stylegauge.core.errors import UserError, check_choice
from stylegauge.core.progress import log
from stylegauge.files.tables.table import label_key


def build_parallel(
    source: Any, config: str | None, columns: Columns, to: str | None, options: Options, out: Path
) -> dict[str, Any]:
    if columns.topic and options.embed:
        raise UserError("Give either --topic or --embedding-model.")
    with dataset_folder(out) as folder:
        corpus = read_corpus(source, config, columns, is_parallel=True)
        grid, styles = options.grid.for_styles(corpus.styles), corpus.styles
        if to is not None:
            to = {label_key(style): style for style in styles}.get(label_key(to), to)
            check_choice("--to", to, styles[:2])
        rows = len(corpus.contents)
        corpus.contents = contents = _merged(with_distinct_ids(corpus.contents))
        coverage = {
            s: sum(bool(c.texts[n]) for c in contents) / max(len(contents), 1)
            for n, s in enumerate(styles)
        }
        complete = [Chunk(c.id, tuple(own[0] for own in c.texts)) for c in contents if all(c.texts)]
        chunks = [chunk for chunk in complete if len(set(chunk.texts)) > 1]
        if not chunks:
            raise _nothing_parallel(bool(complete), coverage)
        splits, about_splits = split_contents(contents, grid.seed)
        configs, shortcut = _overlap(corpus, chunks, splits, grid, options, bool(columns.topic))
        record = {
            "corpus": "parallel",
            **options.record(topic=corpus.kept[0] if columns.topic else None, to=to),
            "styles": list(styles),
            "counts": {
                "rows": rows,
                "contents": len(contents),
                "incomplete": len(contents) - len(complete),
                "identical_chunks": len(complete) - len(chunks),
                "chunks": len(chunks),
            },
            "splits": about_splits,
            "sources": corpus.sources,
            "shortcut": shortcut,
            "screening": screen_parallel(styles, complete, coverage),
        }
        if len(chunks) < len(contents):
            log.warning(
                f"Of {len(contents):,} contents, {len(contents) - len(complete):,} lack a style "
                f"and {len(complete) - len(chunks):,} read the same in all. The overlap configs "
                "leave them out."
            )
        transfer = {
            name: list(_transfer_rows(own, name, styles, to)) for name, own in splits.items()
        }
        if not all(transfer.values()):
            raise UserError(
                f"A split has no row to rewrite into {to or 'another style'}. Check --to and "
                f"--style."
            )
        return write_dataset(
            folder, [*configs, transfer_config(styles[:2], transfer, corpus.kept)], record
        )


def _merged(contents: list[Content]) -> list[Content]:
    """Rows with one id are one content. So are those with the same text in the first style,
    unless their split is given: its rows may have to line up with systems' outputs."""

    def merge(rows: list[Content], key: Any) -> list[Content]:
        merged: dict[Any, Content] = {}
        for row in rows:
            if (earlier := merged.setdefault(name := key(row), row)) is not row:
                pairs = zip(earlier.texts, row.texts, strict=True)
                merged[name] = earlier._replace(
                    texts=tuple(old + tuple(t for t in new if t not in old) for old, new in pairs)
                )
        return list(merged.values())

    def identity(row: Content) -> Any:
        """A row that has several styles is whole, and another with its id is another content."""
        return (row.id, row.texts[0]) if row.texts[0] and any(row.texts[1:]) else row.id

    written = [content for content in contents if any(content.texts)]
    by_id = _told_apart(merge(written, identity))
    if (
        len(by_id) < len(written)
        and sum(min(map(len, c.texts)) > 1 for c in by_id) > len(by_id) / 2
    ):
        log.warning(
            "Most ids have several texts in every style. Check that an id names one content."
        )
    return merge(
        by_id, lambda row: (row.texts[0], row.kept) if row.texts[0] and not row.split else row.id
    )


def _told_apart(contents: list[Content]) -> list[Content]:
    uses: Counter[str] = Counter()
    for place, content in enumerate(contents):
        uses[content.id] += 1
        if (use := uses[content.id]) > 1:
            contents[place] = content._replace(id=f"{content.id} #{use}", shared_id=content.id)
    return contents


def _nothing_parallel(are_identical: bool, coverage: dict[str, float]) -> UserError:
    if are_identical:
        return UserError("Every row reads the same in all styles. Check --style.")
    rarest = min(coverage, key=coverage.__getitem__)
    return UserError(
        f"No content is there in every style ({rarest} has {coverage[rarest]:.0%} of them). Check "
        "--id, pick fewer with --style, or use `stylegauge build labelled` for unaligned text."
    )


def _overlap(
    corpus: Corpus,
    chunks: list[Chunk],
    splits: dict[str, list[Content]],
    grid: Grid,
    options: Options,
    has_topic: bool,
) -> tuple[list[Config], dict[str, Any]]:
    if "train" not in splits:
        log.warning("There is no train split, so only `transfer` is built.")
        return [], {}
    topics = {content.id: content.kept[0] for content in corpus.contents} if has_topic else None
    split_of = {content.id: name for name, own in splits.items() for content in own}
    in_order = ordered(chunks, grid.order, grid.seed, topics, options.embed)
    by_split = {
        name: [chunk for chunk in in_order if split_of[chunk.id] == name] for name in SPLITS
    }
    return overlap_configs(corpus.styles, by_split, grid)


def _transfer_rows(
    contents: list[Content], split: str, styles: tuple[str, ...], to: str | None
) -> Iterator[tuple[Any, ...]]:
    """Train has both styles even for one-way transfer, as judges and models learn from both."""
    for label, target in ((0, 1), (1, 0)):
        if split == "train" or to in (None, styles[target]):
            for content in contents:
                if content.texts[label] and content.source in (None, label):
                    yield (
                        content.texts[label][0],
                        label,
                        target,
                        list(content.texts[target]),
                        content.id,
                        *content.kept,
                    )
