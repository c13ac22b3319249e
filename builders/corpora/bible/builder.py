"""The Bible dataset: a source's translations → a parallel corpus → every config."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from stylegauge.builders.corpora.bible.alignment import align
from stylegauge.builders.corpora.bible.books import BOOK_ORDER, Ref
from stylegauge.builders.corpora.bible.chunks import CHUNK_VERSES, chunk_id, common_verses, cut
from stylegauge.builders.corpora.bible.cleaning import clean
from stylegauge.builders.corpora.bible.editions import CLASSIFIED, EDITIONS
from stylegauge.builders.corpora.bible.numbering import drop_other_numbering
from stylegauge.builders.corpora.bible.sources import read_translations
from stylegauge.builders.corpora.bible.transfer import PAPERS_PAIR, transfer_configs
from stylegauge.builders.corpora.bible.translation import Translation
from stylegauge.builders.options import GridOptions
from stylegauge.builders.samplers.ordering import ordered
from stylegauge.builders.samplers.overlap import Chunk, Grid, ParallelCorpus, assign_splits
from stylegauge.builders.samplers.overlap_configs import overlap_configs
from stylegauge.builders.screening import screen_parallel
from stylegauge.builders.writer import dataset_folder, write_dataset
from stylegauge.cards.dataset import DatasetCard
from stylegauge.cards.records import DatasetManifest, DatasetRecord
from stylegauge.cards.terms import BIBLE_TERMS, PUBLIC_DOMAIN
from stylegauge.errors import UserError
from stylegauge.progress import log

_CARD = DatasetCard("Parallel Bibles with controlled content overlap", "bible.md")


def build_bible(
    source: str | os.PathLike[str],
    picked: Sequence[str],
    options: GridOptions,
    normalise: bool,
    out: Path,
    as_paper: bool = True,
) -> DatasetManifest:
    """With `as_paper`, a source of the paper's translations alone gets its styles and grid."""
    with dataset_folder(out) as folder:
        log.info(f"Reading the translations from {source}")
        translations = read_translations(source, picked)
        is_known = set(translations) <= set(EDITIONS)
        if is_known:
            _check_card_options(options)
        is_papers = (
            as_paper and is_known and not picked and set(CLASSIFIED[:2]) <= set(translations)
        )
        if is_papers:
            _check_papers_styles(source, list(translations), options.grid)
        grid = options.grid.for_styles(CLASSIFIED if is_papers else list(translations))
        clean(translations, normalise, is_english=is_known)
        if not is_known:
            drop_other_numbering(translations)
        align(translations)
        corpus, counts = to_corpus(translations)
        _warn_of_losses(translations)
        chunks = ordered(corpus.chunks, grid.order, grid.seed, embed=options.embed)
        configs, shortcut = overlap_configs(corpus.styles, assign_splits(chunks, grid.seed), grid)
        pair = PAPERS_PAIR if is_papers else corpus.styles[:2]
        record: DatasetRecord = {
            "corpus": "bible" if is_papers else "other_bible",
            "source": str(source) if source in ("builtin", "ebible") else "folder",
            "license": PUBLIC_DOMAIN["license"] if is_known else options.license,
            "language": ["en"] if is_known else options.languages,
            "settings": options.recorded | {"normalise": normalise},
            "styles": list(corpus.styles),
            "counts": counts,
            "sources": _describe(translations),
            "shortcut": shortcut,
            "screening": screen_parallel(corpus.styles, corpus.chunks, _coverage(translations)),
        }
        if record["license"] == PUBLIC_DOMAIN["license"]:
            record["terms"] = BIBLE_TERMS
        configs += transfer_configs(translations, pair, corpus, grid.seed)
        return write_dataset(folder, configs, record, _CARD)


def _check_card_options(options: GridOptions) -> None:
    if options.license not in (None, PUBLIC_DOMAIN["license"]) or set(options.languages) - {"en"}:
        raise UserError(
            "These translations are known to be English and in the public domain, and their card "
            "says so. Leave out --license and --language."
        )


def _check_papers_styles(source: object, present: list[str], grid: Grid) -> None:
    required = CLASSIFIED[: max(grid.for_styles(CLASSIFIED).ks)]
    for position, style in enumerate(required):
        if style not in present:
            raise UserError(
                f"{source} has no {style} (found: {', '.join(present)}), and k = {len(required)} "
                f"needs it. Add {style}.txt or {EDITIONS[style].ebible_id}_usfx.zip, stop at "
                f"--k {position}, or pick the translations with --style."
            )


def _coverage(translations: dict[str, Translation]) -> dict[str, float]:
    anywhere = len(set().union(*(t.verses for t in translations.values())))
    return {style: len(t.verses) / anywhere for style, t in translations.items()}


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


def _describe(translations: dict[str, Translation]) -> dict[str, dict[str, object]]:
    anywhere = set().union(*(t.verses for t in translations.values()))
    described = {}
    for style, translation in translations.items():
        absent = anywhere - set(translation.verses)
        reasons = dict.fromkeys(absent, "not in this source") | translation.dropped
        described[style] = {
            "title": EDITIONS[style].title if style in EDITIONS else style,
            "licence": EDITIONS[style].licence if style in EDITIONS else "not stated",
            "origin": translation.origin,
            "sha256": translation.sha256,
            "verses": len(translation.verses),
            "repairs": dict(sorted((+translation.repairs).items())),
            "dropped": _by_reason(reasons),
        }
    return described


def _by_reason(reasons: dict[Ref, str]) -> list[dict[str, object]]:
    refs = sorted(reasons, key=lambda ref: (BOOK_ORDER.get(ref.book, len(BOOK_ORDER)), ref))
    return [
        {
            "reason": reason,
            "verses": count,
            "first": [str(ref) for ref in refs if reasons[ref] == reason][:5],
        }
        for reason, count in sorted(Counter(reasons.values()).items())
    ]


def _causes_of_loss(translation: Translation, fullest: Translation) -> str:
    lost = fullest.verses.keys() - translation.verses.keys()
    reasons = Counter(translation.dropped[ref] for ref in lost if ref in translation.dropped)
    causes = []
    if reasons:
        listed = "; ".join(f"{count:,} ({reason})" for reason, count in sorted(reasons.items()))
        causes.append(f"Verses left out of {translation.origin}: {listed}.")
    if absent := len(lost) - reasons.total():
        causes.append(f"It lacks {absent:,} verse(s). Check that {translation.origin} is complete.")
    return " ".join(causes)


def _warn_of_losses(translations: dict[str, Translation]) -> None:
    fullest = max(translations.values(), key=lambda translation: len(translation.verses))
    most = len(fullest.verses)
    for style, translation in translations.items():
        if len(translation.verses) < 0.99 * most:
            log.warning(
                f"{style} has {len(translation.verses):,} verses and another translation {most:,}, "
                f"so the rest are dropped from all. {_causes_of_loss(translation, fullest)}"
            )
        for reason, count in Counter(translation.dropped.values()).items():
            if reason.startswith("numbered differently"):
                log.warning(f"{style}: {count} verses were dropped as {reason}. See the card.")
