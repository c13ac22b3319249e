"""From aligned verses to chunks of five."""

from collections.abc import Iterable, Iterator

from stylegauge.builders.corpora.bible.books import Ref
from stylegauge.builders.corpora.bible.translation import Translation

CHUNK_VERSES = 5


def common_verses(translations: Iterable[Translation]) -> list[Ref]:
    return sorted(set.intersection(*(set(t.verses) for t in translations)), key=Ref.canonical)


def cut(refs: Iterable[Ref]) -> Iterator[list[Ref]]:
    """A chunk stays inside one chapter and spans no missing verse; a remainder is dropped."""
    run: list[Ref] = []
    for ref in refs:
        run = [*run, ref] if run and run[-1].moved(1) == ref else [ref]
        if len(run) == CHUNK_VERSES:
            yield run
            run = []


def chunk_id(run: list[Ref]) -> str:
    return f"{run[0]}-{run[-1].verse}"
