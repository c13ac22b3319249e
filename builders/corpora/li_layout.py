"""The files of Li et al. (2018): a file per split and style, with a sentence on each line."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from stylegauge.builders.corpora.protocol import TransferRow
from stylegauge.builders.corpora.source_files import GITHUB
from stylegauge.errors import UserError

REPOSITORY = "lijuncen/Sentiment-and-Style-Transfer"
_DATA = f"{GITHUB}/{REPOSITORY}/14a48fa3f49a5d0020083830901037a4640deab4/data"
ReadLines = Callable[[str], list[str]]
# (the reader, a test file's label, its sentences) → a list of rewrites per writer
ReadRewrites = Callable[[ReadLines, int, list[str]], list[list[str]]]


def li_sources(task: str, rewrites: bool = True) -> dict[str, str]:
    """Where the files of one of their three tasks are."""
    stems = ["sentiment.train", "sentiment.dev", "sentiment.test", *["reference"] * rewrites]
    return {f"{stem}.{label}": f"{_DATA}/{task}" for stem in stems for label in (0, 1)}


def read_split(
    lines: ReadLines, split: str, rewrites: ReadRewrites | None = None
) -> list[TransferRow]:
    """The rows of "train", "dev" or "test", those of style 0 first."""
    rows = []
    for label in (0, 1):
        name = f"sentiment.{split}.{label}"
        texts = lines(name)
        while not texts[-1]:
            texts.pop()
        if rewrites and "" in texts:
            raise UserError(f"{name}, line {texts.index('') + 1} is blank. Restore that sentence.")
        streams = rewrites(lines, label, texts) if rewrites else []
        rows += [
            TransferRow(text, label, 1 - label, [s[n] for s in streams if s[n]], f"{name}:{n + 1}")
            for n, text in enumerate(texts)
            if text
        ]
    return rows


def quoted_rewrites(
    lines: ReadLines, label: int, sources: list[str], any_order: bool = False
) -> list[list[str]]:
    """`reference.N` has a source, a tab and its rewrite, and may then have the rewrite's style."""
    name, rewrites = f"reference.{label}", [""] * len(sources)
    rows_of: defaultdict[str, deque[int]] = defaultdict(deque)
    for row, source in enumerate(sources):
        rows_of[_spaced(source)].append(row)
    for number, line in enumerate(line_per_source(lines, name, sources), 1):
        quoted, _, rewrite = line.partition("\t")
        rows = rows_of[_spaced(quoted)]
        if not rows or not (any_order or rows[0] == number - 1):
            raise UserError(
                f"{name}, line {number}: expected {'a' if any_order else 'that'} line of "
                f"sentiment.test.{label}, a tab and its rewrite. Use files of the same test set."
            )
        if rewrite.endswith(f"\t{label}"):
            raise UserError(
                f"{name}, line {number}: its rewrite is marked as style {label}, and this file "
                f"must have those into style {1 - label}. Check the names of the reference files."
            )
        rewrites[rows.popleft()] = rewrite.removesuffix(f"\t{1 - label}").strip()
    return [rewrites]


def line_per_source(lines: ReadLines, name: str, sources: list[str]) -> list[str]:
    """The lines of a file that must be as long as its test file."""
    rewrites = lines(name)
    if len(rewrites) < len(sources) or any(rewrites[len(sources) :]):
        raise UserError(
            f"{name} has {len(rewrites)} lines, and its test file has {len(sources)}. "
            "Give one rewrite per test sentence."
        )
    return rewrites[: len(sources)]


def without(rows: list[TransferRow], held_out: Iterable[str]) -> list[TransferRow]:
    """The rows whose sentence is not one of these."""
    unwanted = set(map(_spaced, held_out))
    return [row for row in rows if _spaced(row.text) not in unwanted]


def _spaced(text: str) -> str:
    return " ".join(text.split())
