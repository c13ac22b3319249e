"""The Bible dataset: a source's translations → a parallel corpus → every config."""

import os
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import Any

from stylegauge.builders.bible.alignment import align
from stylegauge.builders.bible.books import BOOK_ORDER, Ref
from stylegauge.builders.bible.chunks import CHUNK_VERSES, chunk_id, common_verses, cut
from stylegauge.builders.bible.cleaning import clean
from stylegauge.builders.bible.editions import CLASSIFIED, EDITIONS
from stylegauge.builders.bible.sources import read_translations
from stylegauge.builders.bible.transfer import transfer_configs
from stylegauge.builders.bible.translation import Translation
from stylegauge.builders.overlap_configs import overlap_configs
from stylegauge.builders.sampler import Chunk, Grid, ParallelCorpus
from stylegauge.builders.writer import dataset_folder, write_dataset
from stylegauge.cards.terms import PUBLIC_DOMAIN
from stylegauge.core.errors import UserError
from stylegauge.core.progress import log


def build_bible(
    source: str | os.PathLike[str], grid: Grid, normalise: bool, out: Path
) -> dict[str, Any]:
    largest = max(grid.ks)
    if largest > len(CLASSIFIED):
        raise UserError(
            f"k = {largest} is too large: the Bible corpus has {len(CLASSIFIED)} styles to "
            f"classify ({', '.join(CLASSIFIED)}). Give --k from 2 to {len(CLASSIFIED)}."
        )
    with dataset_folder(out) as folder:
        log.info(f"Reading the translations from {source}")
        translations = read_translations(source, CLASSIFIED[:largest])
        clean(translations, normalise)
        align(translations)
        corpus, counts = to_corpus(translations)
        record = {
            "corpus": "bible",
            "source": source if source in ("builtin", "ebible") else "folder",
            "license": PUBLIC_DOMAIN,
            "language": ["en"],
            "styles": list(corpus.styles),
            "settings": {"order": grid.order, "seed": grid.seed, "normalise": normalise},
            "counts": counts,
            "sources": _describe(translations),
        }
        _warn_of_losses(translations)
        _warn_of_copies(corpus, largest)
        configs = [
            *overlap_configs(corpus, grid),
            *transfer_configs(translations, corpus, grid.seed),
        ]
        return write_dataset(folder, configs, record)


def to_corpus(translations: dict[str, Translation]) -> tuple[ParallelCorpus, dict[str, int]]:
    common = common_verses(translations.values())
    chunks = [
        Chunk(
            chunk_id(run),
            tuple(" ".join(t.verses[ref] for ref in run) for t in translations.values()),
        )
        for run in cut(common)
    ]
    distinct = [chunk for chunk in chunks if len(set(chunk.texts)) > 1]
    if not distinct:
        raise UserError(
            f"{', '.join(translations)} have {len(common)} verses in common, and no run of "
            f"{CHUNK_VERSES} in which they differ. Check that the files are different "
            "translations of the same books."
        )
    counts = {
        "common_verses": len(common),
        "verses_in_no_chunk": len(common) - CHUNK_VERSES * len(chunks),
        "identical_chunks": len(chunks) - len(distinct),
        "chunks": len(distinct),
    }
    return ParallelCorpus(tuple(translations), distinct), counts


def _describe(translations: dict[str, Translation]) -> dict[str, dict[str, Any]]:
    anywhere = set().union(*(t.verses for t in translations.values()))
    described = {}
    for style, translation in translations.items():
        absent = anywhere - set(translation.verses)
        reasons = dict.fromkeys(absent, "not in this source") | translation.dropped
        described[style] = {
            "title": EDITIONS[style].title,
            "licence": EDITIONS[style].licence,
            "origin": translation.origin,
            "sha256": translation.sha256,
            "verses": len(translation.verses),
            "repairs": dict(sorted((+translation.repairs).items())),
            "dropped": _by_reason(reasons),
        }
    return described


def _by_reason(reasons: dict[Ref, str]) -> list[dict[str, Any]]:
    refs = sorted(reasons, key=lambda ref: (BOOK_ORDER.get(ref.book, len(BOOK_ORDER)), ref))
    return [
        {
            "reason": reason,
            "verses": count,
            "first": [str(ref) for ref in refs if reasons[ref] == reason][:5],
        }
        for reason, count in sorted(Counter(reasons.values()).items())
    ]


def _warn_of_copies(corpus: ParallelCorpus, k: int) -> None:
    for first, second in combinations(range(k), 2):
        same = sum(chunk.texts[first] == chunk.texts[second] for chunk in corpus.chunks)
        if same > len(corpus.chunks) / 2:
            log.warning(
                f"{corpus.styles[first]} and {corpus.styles[second]} read the same in {same} of "
                f"{len(corpus.chunks)} chunks. Check that they are different translations."
            )


def _warn_of_losses(translations: dict[str, Translation]) -> None:
    most = max(len(translation.verses) for translation in translations.values())
    for style, translation in translations.items():
        if len(translation.verses) < 0.99 * most:
            log.warning(
                f"{style} has {len(translation.verses):,} verses and another translation {most:,}, "
                f"so the rest are dropped from all. Check that {translation.origin} is complete."
            )
        for reason, count in Counter(translation.dropped.values()).items():
            if reason.startswith("numbered differently"):
                log.warning(f"{style}: {count} verses were dropped as {reason}. See the card.")
