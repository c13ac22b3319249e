"""What a named corpus declares. `--help` reads it, so import slow libraries inside `rows`."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from stylegauge.builders.corpora.source_files import SourceFiles
from stylegauge.cards.terms import Terms


class TransferRow(NamedTuple):
    """A text to rewrite. Labels index the styles, and rows of one passage share a `chunk_id`."""

    text: str
    label: int
    target_label: int
    references: list[str]
    chunk_id: str


NO_STYLE = -1  # the label of a source in none of the styles, as `datasets` marks a missing label


class Rows(NamedTuple):
    """The splits `train`, `validation` and `test`, and what there is to say about them."""

    splits: dict[str, list[TransferRow]]
    processing: str = ""  # Markdown for the card: what was done to the files
    note: str | None = None  # a caveat that the card and every result repeat
    counts: Mapping[str, int] = MappingProxyType({})  # for the manifest


class Card(NamedTuple):
    """The Markdown of a dataset's card that is particular to its corpus."""

    about: str
    credit: str
    limits: str
    tags: Sequence[str] = ()


class Corpus(NamedTuple):
    """A named corpus. It gets `stylegauge build NAME` and `stylegauge.build_NAME`."""

    title: str
    styles: Sequence[str]
    terms: Terms
    sources: Mapping[str, str]  # per file name, the URL of its folder at a pinned commit
    card: Card
    rows: Callable[[SourceFiles], Rows]
    languages: Sequence[str] = ("en",)
