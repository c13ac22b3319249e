"""Two translations' verses as a style transfer task without parallel training data."""

from collections.abc import Iterator, Sequence

from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.chunks import chunk_id, common_verses, cut
from stylegauge.builders.corpora.bible.translation import Translation
from stylegauge.builders.corpora.protocol import TransferRow
from stylegauge.builders.samplers.overlap import ParallelCorpus, assign_splits, random_key
from stylegauge.builders.transfer_config import transfer_config
from stylegauge.builders.writer import Config
from stylegauge.text.tokens import words

PAPERS_PAIR = ("KJV", "WEB")
MOST_WORDS = 20


def transfer_configs(
    translations: dict[str, Translation], styles: Sequence[str], corpus: ParallelCorpus, seed: int
) -> Iterator[Config]:
    """One config, or none where the source lacks the verses for it."""
    if not set(styles) <= set(translations):
        return
    common = common_verses(translations.values())
    # A verse follows its chunk, so that no passage is trained on here and tested in another config.
    by_chunk = {
        c.id: name for name, chunks in assign_splits(corpus.chunks, seed).items() for c in chunks
    }
    split_of = {ref: by_chunk.get(chunk_id(run), "train") for run in cut(common) for ref in run}
    pairs = dict(_distinct_short_pairs(translations, styles, common))
    splits = {}
    for name in ("train", "validation", "test"):
        refs = [ref for ref in pairs if split_of.get(ref, "train") == name]
        refs.sort(key=lambda ref: random_key(str(ref), seed, "transfer"))
        if len(refs) < 2:
            return
        splits[name] = [
            TransferRow(
                pairs[ref][label],
                label,
                1 - label,
                [] if name == "train" else [pairs[ref][1 - label]],
                str(ref),
            )
            for label in (0, 1)
            for ref in refs[label::2][: len(refs) // 2]
        ]
    yield transfer_config(styles, splits)


def _distinct_short_pairs(
    translations: dict[str, Translation], styles: Sequence[str], refs: list[Ref]
) -> Iterator[tuple[Ref, list[str]]]:
    """Formulas recur word for word; kept, they would be in both styles and in two splits."""
    seen: set[tuple[str, ...]] = set()
    for ref in refs:
        texts = [translations[style].verses[ref] for style in styles]
        if all(len(text.split()) <= MOST_WORDS for text in texts):
            wordings = {tuple(words(text)) for text in texts}
            if len(wordings) == 2 and not wordings & seen:
                yield ref, texts
            seen |= wordings
