"""A user's parallel corpus → the configs of the overlap study, and `transfer`."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path

from stylegauge.arguments import listed
from stylegauge.builders.corpora.custom.corpus import ColumnChoices, UserContent, UserCorpus
from stylegauge.builders.corpora.custom.sources import read_corpus
from stylegauge.builders.corpora.custom.splitting import split_contents, with_distinct_ids
from stylegauge.builders.options import ParallelOptions
from stylegauge.builders.samplers.ordering import ordered
from stylegauge.builders.samplers.overlap import SPLITS, Chunk, Grid
from stylegauge.builders.samplers.overlap_configs import Kept, overlap_configs
from stylegauge.builders.screening import screen_parallel
from stylegauge.builders.writer import Config, dataset_folder, transfer_config, write_dataset
from stylegauge.cards.dataset import DatasetCard
from stylegauge.cards.records import DatasetManifest, DatasetRecord, ShortcutStrength
from stylegauge.errors import UserError, check_choice
from stylegauge.files.tables.table import label_key
from stylegauge.progress import log

KeptOf = Callable[[UserContent, int], tuple[str, ...]]  # a content and a style → the kept values
_CARD = DatasetCard("Parallel text with controlled content overlap", "parallel.md")

_LEFT_OUT = {
    "unpicked": "have a label that --style leaves out",
    "repeated": "repeat another text of their content and style",
    "incomplete": "are of contents that lack a style",
    "identical": "are of contents that read the same in all styles",
    "not_first": "are not the first text of their content and style",
}


def build_parallel(options: ParallelOptions, columns: ColumnChoices, out: Path) -> DatasetManifest:
    if columns.topic and options.embedding_model:
        raise UserError("Give either --topic or --embedding-model.")
    with dataset_folder(out) as folder:
        corpus = read_corpus(options.path, options.config, columns, is_parallel=True)
        grid, styles = options.grid.for_styles(corpus.styles), corpus.styles
        if (to := options.to) is not None:
            to = {label_key(style): style for style in styles}.get(label_key(to), to)
            check_choice("--to", to, styles[:2])
        rows, texts = len(corpus.contents), _count_texts(corpus.contents) + corpus.unpicked
        distinct = with_distinct_ids(corpus.contents)
        kept_of = _kept_by_text(distinct)
        corpus.contents = contents = _merged(distinct)
        left_out = _left_out_of_chunks(texts, corpus.unpicked, contents)
        sources_only = _splits_of_sources(contents)
        coverage = _coverage([c for c in contents if c.split not in sources_only], styles)
        complete = [
            Chunk(c.id, tuple(versions[0] for versions in c.texts))
            for c in contents
            if all(c.texts)
        ]
        chunks = [chunk for chunk in complete if len(set(chunk.texts)) > 1]
        if not chunks:
            raise _nothing_parallel(bool(complete), coverage)
        splits, about_splits = split_contents(contents, grid.seed)
        in_a_split = {content.id for members in splits.values() for content in members}
        identical, chunks = len(complete) - len(chunks), [c for c in chunks if c.id in in_a_split]
        configs: list[Config] = []
        shortcut: dict[str, ShortcutStrength | None] = {}
        if (sources_only or "train" not in splits) and (options.grid.ks or listed(options.alpha)):
            raise UserError(
                "--alpha and --k are for the overlap configs, which need a train split, and every "
                "style in every split. Add what is missing, or leave the flags out."
            )
        if "train" not in splits:
            log.warning("There is no train split, so only `transfer` is built.")
        elif sources_only:
            log.warning(
                f"The {min(sources_only)} split has no content in every style, so only `transfer` "
                "is built. For the overlap configs, build again without that split."
            )
        else:
            configs, shortcut = _overlap(corpus, chunks, splits, grid, options, kept_of)
        record: DatasetRecord = {
            "corpus": "parallel",
            "license": options.license,
            "language": options.languages,
            "settings": options.recorded
            | {"topic": corpus.kept[0] if columns.topic else None, "to": to},
            "styles": list(styles),
            "counts": {
                "rows": rows,
                "contents": len(contents),
                "incomplete": len(contents) - len(complete),
                "identical_chunks": identical,
                "chunks": len(chunks),
                "texts": texts,
                "texts_left_out": left_out,
            },
            "use_of_texts": _use_of_texts(texts, left_out),
            "splits": about_splits,
            "sources": corpus.sources,
            "shortcut": shortcut,
            "screening": screen_parallel(styles, complete, coverage),
        }
        if any(left_out.values()) and (configs or left_out["unpicked"] or left_out["repeated"]):
            log.warning(record["use_of_texts"])
        transfer = {
            name: list(_transfer_rows(members, name, styles, to, kept_of))
            for name, members in splits.items()
        }
        if not all(transfer.values()):
            raise UserError(
                f"A split has no row to rewrite into {to or 'another style'}. Check --to and "
                f"--style."
            )
        configs.append(transfer_config(styles[:2], transfer, corpus.kept))
        return write_dataset(folder, configs, record, _CARD)


def _kept_by_text(rows: list[UserContent]) -> KeptOf:
    """In a long table each text has its own values, which merging its rows would lose."""
    by_text: dict[tuple[str, int, str], tuple[str, ...]] = {}
    for row in rows:
        if row.kept and not all(row.texts):
            for style, texts in enumerate(row.texts):
                if texts:
                    by_text.setdefault((row.id, style, texts[0]), row.kept)
    return lambda content, style: by_text.get(
        (content.shared_id or content.id, style, content.texts[style][0]), content.kept
    )


def _splits_of_sources(contents: list[UserContent]) -> set[str]:
    """Held-out splits with no content in every style, such as a shared task's test set."""
    held_out = {c.split for c in contents if c.split and c.split != "train"}
    return held_out - {c.split for c in contents if all(c.texts)}


def _coverage(contents: list[UserContent], styles: tuple[str, ...]) -> dict[str, float]:
    return {
        style: sum(bool(content.texts[number]) for content in contents) / max(len(contents), 1)
        for number, style in enumerate(styles)
    }


def _merged(contents: list[UserContent]) -> list[UserContent]:
    """Rows with one id are one content. So are those with the same text in the first style,
    unless their split is given: its rows may have to line up with systems' outputs."""

    def merge(rows: list[UserContent], key: Callable[[UserContent], Hashable]) -> list[UserContent]:
        merged: dict[Hashable, UserContent] = {}
        for row in rows:
            if (earlier := merged.setdefault(name := key(row), row)) is not row:
                pairs = zip(earlier.texts, row.texts, strict=True)
                merged[name] = earlier._replace(
                    texts=tuple(old + tuple(t for t in new if t not in old) for old, new in pairs)
                )
        return list(merged.values())

    def identity(row: UserContent) -> Hashable:
        """A row that has several styles is whole, and another with its id is another content."""
        return (row.id, row.texts[0]) if row.texts[0] and any(row.texts[1:]) else row.id

    written = [content for content in contents if any(content.texts)]
    by_id = _told_apart(merge(written, identity))
    if (
        len(by_id) < len(written)
        and sum(min(map(len, c.texts)) > 1 for c in by_id) > len(by_id) / 2
    ):
        log.warning(
            "Most ids have several texts in every style. Check that an id names one content; "
            "for a subject, give --topic."
        )
    return merge(
        by_id, lambda row: (row.texts[0], row.kept) if row.texts[0] and not row.split else row.id
    )


def _told_apart(contents: list[UserContent]) -> list[UserContent]:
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
    corpus: UserCorpus,
    chunks: list[Chunk],
    splits: dict[str, list[UserContent]],
    grid: Grid,
    options: ParallelOptions,
    kept_of: KeptOf,
) -> tuple[list[Config], dict[str, ShortcutStrength | None]]:
    topics = {content.id: content.kept[0] for content in corpus.contents} if options.topic else None
    split_of = {content.id: name for name, members in splits.items() for content in members}
    in_order = ordered(chunks, grid.order, grid.seed, topics, options.embed)
    by_split = {
        name: [chunk for chunk in in_order if split_of[chunk.id] == name] for name in SPLITS
    }
    by_id = {content.id: content for content in corpus.contents}
    kept = Kept(corpus.kept, lambda chunk_id, style: kept_of(by_id[chunk_id], style))
    return overlap_configs(corpus.styles, by_split, grid, kept)


def _transfer_rows(
    contents: list[UserContent],
    split: str,
    styles: tuple[str, ...],
    to: str | None,
    kept_of: KeptOf,
) -> Iterator[tuple[object, ...]]:
    """Train has both styles even for one-way transfer, as judges and models learn from both."""
    for label, target in ((0, 1), (1, 0)):
        if split == "train" or to in (None, styles[target]):
            for content in contents:
                if content.texts[label] and content.source in (None, label):
                    text, rewrites = content.texts[label][0], list(content.texts[target])
                    yield text, label, target, rewrites, content.id, *kept_of(content, label)


def _count_texts(contents: Sequence[UserContent]) -> int:
    return sum(len(texts) for content in contents for texts in content.texts)


def _left_out_of_chunks(read: int, unpicked: int, merged: Sequence[UserContent]) -> dict[str, int]:
    """Of the texts that were `read`, how many no chunk holds, by reason."""
    counts = dict.fromkeys(_LEFT_OUT, 0)
    counts |= {"unpicked": unpicked, "repeated": read - unpicked - _count_texts(merged)}
    for content in merged:
        size = sum(map(len, content.texts))
        if not all(content.texts):
            counts["incomplete"] += size
        elif len({texts[0] for texts in content.texts}) == 1:
            counts["identical"] += size
        else:
            counts["not_first"] += size - len(content.texts)
    return counts


def _use_of_texts(read: int, left_out: dict[str, int]) -> str:
    """For the warning and the card."""
    reasons = "; ".join(f"{n:,} {_LEFT_OUT[reason]}" for reason, n in left_out.items() if n)
    used = f"The chunks hold {read - sum(left_out.values()):,} of the {read:,} texts."
    if left_out["not_first"]:
        reasons += " (`transfer` keeps those of its target styles as references)"
    return f"{used} Of the rest, {reasons}." if reasons else used
