"""The Bible dataset: a source's translations → a parallel corpus → every config."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from stylegauge.builders.corpora.bible.alignment import align, drop_other_numbering
from stylegauge.builders.corpora.bible.books import BOOK_ORDER, Ref
from stylegauge.builders.corpora.bible.cleaning import clean
from stylegauge.builders.corpora.bible.editions import CLASSIFIED, EDITIONS
from stylegauge.builders.corpora.bible.sources import read_translations
from stylegauge.builders.corpora.bible.translation import Translation
from stylegauge.builders.corpora.protocol import TransferRow
from stylegauge.builders.options import GridOptions
from stylegauge.builders.samplers.ordering import ordered
from stylegauge.builders.samplers.overlap import SPLITS, Chunk, Grid, assign_splits, random_key
from stylegauge.builders.samplers.overlap_configs import overlap_configs
from stylegauge.builders.screening import screen_parallel
from stylegauge.builders.writer import dataset_folder, transfer_config, write_dataset
from stylegauge.cards.dataset import DatasetCard
from stylegauge.cards.records import DatasetManifest, DatasetRecord
from stylegauge.cards.terms import BIBLE_TERMS, PUBLIC_DOMAIN
from stylegauge.errors import UserError
from stylegauge.progress import log
from stylegauge.text.tokens import words

_CARD = DatasetCard("Parallel Bibles with controlled content overlap", "bible.md")

_CHUNK_VERSES = 5

_PAPERS_PAIR = ("KJV", "WEB")
_MOST_WORDS = 20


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
        styles, (chunks, counts) = tuple(translations), to_chunks(translations)
        _warn_of_losses(translations)
        in_order = ordered(chunks, grid.order, grid.seed, embed=options.embed)
        configs, shortcut = overlap_configs(styles, assign_splits(in_order, grid.seed), grid)
        pair = _PAPERS_PAIR if is_papers else styles[:2]
        record: DatasetRecord = {
            "corpus": "bible" if is_papers else "other_bible",
            "source": str(source) if source in ("builtin", "ebible") else "folder",
            "license": PUBLIC_DOMAIN["license"] if is_known else options.license,
            "language": ["en"] if is_known else options.languages,
            "settings": options.recorded | {"normalise": normalise},
            "styles": list(styles),
            "counts": counts,
            "sources": _describe(translations),
            "shortcut": shortcut,
            "screening": screen_parallel(styles, chunks, _coverage(translations)),
        }
        if transfer := _transfer_splits(translations, pair, chunks, grid.seed):
            configs.append(transfer_config(pair, transfer))
        if record["license"] == PUBLIC_DOMAIN["license"]:
            record["terms"] = BIBLE_TERMS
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


def to_chunks(translations: dict[str, Translation]) -> tuple[list[Chunk], dict[str, int]]:
    """The runs of verses in which the translations differ, and counts for the manifest."""
    common, verses = _common_verses(translations), [t.verses for t in translations.values()]
    chunks = [
        Chunk(_chunk_id(run), tuple(" ".join(texts[ref] for ref in run) for texts in verses))
        for run in _cut(common)
    ]
    distinct = [chunk for chunk in chunks if len(set(chunk.texts)) > 1]
    if not distinct:
        raise UserError(
            f"{', '.join(translations)} have {len(common)} verses in common, and no run of "
            f"{_CHUNK_VERSES} in which they differ. Check that the files are different "
            "translations of the same books."
        )
    counts = {
        "common_verses": len(common),
        "verses_in_no_chunk": len(common) - _CHUNK_VERSES * len(chunks),
        "identical_chunks": len(chunks) - len(distinct),
        "chunks": len(distinct),
    }
    return distinct, counts


def _common_verses(translations: dict[str, Translation]) -> list[Ref]:
    common = set.intersection(*(set(t.verses) for t in translations.values()))
    return sorted(common, key=Ref.canonical)


def _cut(refs: Iterable[Ref]) -> Iterator[list[Ref]]:
    """A chunk stays inside one chapter and spans no missing verse; a remainder is dropped."""
    run: list[Ref] = []
    for ref in refs:
        run = [*run, ref] if run and run[-1].moved(1) == ref else [ref]
        if len(run) == _CHUNK_VERSES:
            yield run
            run = []


def _chunk_id(run: list[Ref]) -> str:
    return f"{run[0]}-{run[-1].verse}"


def _transfer_splits(
    translations: dict[str, Translation], styles: Sequence[str], chunks: list[Chunk], seed: int
) -> dict[str, list[TransferRow]] | None:
    """Two styles' verses with no parallel training data, or None where the source has too few."""
    if not set(styles) <= set(translations):
        return None
    common = _common_verses(translations)
    # A verse follows its chunk, so that no passage is trained on here and tested in another config.
    by_chunk = {c.id: name for name, each in assign_splits(chunks, seed).items() for c in each}
    split_of = {ref: by_chunk.get(_chunk_id(run), "train") for run in _cut(common) for ref in run}
    pairs = dict(_distinct_short_pairs(translations, styles, common))
    splits: dict[str, list[TransferRow]] = {name: [] for name in SPLITS}
    for name in SPLITS:
        refs = [ref for ref in pairs if split_of.get(ref, "train") == name]
        refs.sort(key=lambda ref: random_key(str(ref), seed, "transfer"))
        if len(refs) < 2:
            return None
        for label, target in ((0, 1), (1, 0)):
            for ref in refs[label::2][: len(refs) // 2]:
                rewrites = [] if name == "train" else [pairs[ref][target]]
                splits[name].append(
                    TransferRow(pairs[ref][label], label, target, rewrites, str(ref))
                )
    return splits


def _distinct_short_pairs(
    translations: dict[str, Translation], styles: Sequence[str], refs: list[Ref]
) -> Iterator[tuple[Ref, list[str]]]:
    """Formulas recur word for word; kept, they would be in both styles and in two splits."""
    seen: set[tuple[str, ...]] = set()
    for ref in refs:
        texts = [translations[style].verses[ref] for style in styles]
        if all(len(text.split()) <= _MOST_WORDS for text in texts):
            wordings = {tuple(words(text)) for text in texts}
            if len(wordings) == 2 and not wordings & seen:
                yield ref, texts
            seen |= wordings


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
